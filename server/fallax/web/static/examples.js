// Model-written. The places and the people are made up.
export const TEXT = `The council votes on Thursday on whether to close Mill Street to cars on Saturdays. The trial would run for six months and cost about £40,000, mostly for signs and a temporary bus stop.

I have run a shop there for eleven years, and I am against it. If we give up Saturdays, next it will be the whole week, then the whole town centre, and before long nobody will be allowed to own a car at all. Deliveries are a real worry too, since the plan does not say where vans may stop.

Councillor Hale says that footfall rose in other towns. But why should anyone listen to a failed estate agent who cannot even keep his own garden tidy?

The consultation closes on Wednesday at noon, and forms are available at the library. Either you stand with us against this scheme, or you want the high street to die.`;

export const THREAD = `[
  {"id": "1", "author": "riverside_news", "text": "The old ferry bridge is closing for good on Monday. Inspectors found that the whole deck is about to collapse."},
  {"id": "2", "parent": "1", "author": "commuter_88", "text": "That's not true. The council's notice says that it closes for two weeks, for resurfacing."},
  {"id": "3", "parent": "2", "author": "riverside_news", "text": "Why should anyone listen to you? You are a failed taxi driver who cannot even spell."},
  {"id": "4", "parent": "3", "author": "commuter_88", "text": "The notice is on the council's site. Page two, first paragraph."},
  {"id": "5", "parent": "2", "author": "bakery_on_quay", "text": "We had the same letter: two weeks of roadworks and nothing about a collapse."},
  {"id": "6", "parent": "1", "author": "night_cyclist", "text": "Do you have a source for this? Which inspectors?"},
  {"id": "7", "parent": "6", "author": "riverside_news", "text": "Thousands of people have already shared it, so it must be true."},
  {"id": "8", "parent": "1", "author": "east_bank", "text": "Confirmed, I walked past this morning and the barriers are already stacked up."},
  {"id": "9", "parent": "8", "author": "night_cyclist", "text": "Wouldn't they need barriers for roadworks too?"},
  {"id": "10", "parent": "1", "author": "allotment_12", "text": "If we let them close this bridge, next they will close every road, and before long nobody will be allowed to leave town at all."},
  {"id": "11", "parent": "1", "author": "site_engineer", "text": "This is false. The inspection report rates the deck as sound."},
  {"id": "12", "parent": "1", "author": "tea_and_toast", "text": "My bus is going to be so late on Monday."}
]`;
