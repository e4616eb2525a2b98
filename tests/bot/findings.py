"""Findings for the relay to answer with, where the model cannot be made to give them."""


def finding(number=0, **fields):
    return {
        "start": number,
        "end": number + 1,
        "quote": f"Claim {number + 1} is true because everyone says so.",
        "fallacy": "appeal_to_popularity",
        "name": "Appeal to popularity",
        "confidence": 0.874,
        "explanation": "Many people can be mistaken together.",
        "question": "What else supports this?",
        "cases": [case()],
        **fields,
    }


def case(text="It sells well, so it works.", counterargument="Sales do not test it."):
    label = "appeal_to_popularity"
    return {"text": text, "counterargument": counterargument, "label": label, "similarity": 0.5}
