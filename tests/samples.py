"""Model-written texts that the tests share. None of them is in the training corpus."""

FALLACIES = {
    "slippery_slope": (
        "If we let the library close an hour early, next they will shut it at weekends, "
        "and before long nobody in this town will be able to read."
    ),
    "appeal_to_popularity": (
        "Millions of people believe that this bracelet cures arthritis, so it must be true."
    ),
    "false_dilemma": "Either you support the new stadium or you want this city to die.",
    "appeal_to_nature": "This tonic is completely natural, so it cannot possibly do you any harm.",
    "ad_hominem": (
        "Why should anyone listen to her budget plan when she is a fat, ugly college dropout?"
    ),
}
FALLACY = FALLACIES["slippery_slope"]
POPULARITY = FALLACIES["appeal_to_popularity"]
DILEMMA = FALLACIES["false_dilemma"]
DILEMMA_REWORDED = "Either you back the new stadium or you want the city to die."
INSULT = (
    "My opponent is a liar and a fraud, and he has been in the pocket of the banks all his life."
)

PLAIN = "The council met on Tuesday evening in the town hall and adjourned shortly after nine."
RECIPE = (
    "Heat the oven to 200 degrees. Toss the carrots with oil and salt, then roast them for "
    "25 minutes. If they brown too quickly, cover the tray with foil. Serve warm."
)
GERMAN = (
    "Wenn wir die Bibliothek eine Stunde früher schließen, wird sie bald auch am Wochenende "
    "geschlossen sein, und dann kann in dieser Stadt niemand mehr lesen."
)
