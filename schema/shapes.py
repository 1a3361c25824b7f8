"""The few shapes that the schemas are made of. Any value may be a ${parameter}."""
from typing import Any

Schema = dict[str, Any]


def value(description: str, *examples: object) -> Schema:
    hints = {"examples": list(examples)} if examples else {}
    return {"description": description, "type": ["string", "number", "boolean"], **hints}


def choice(description: str, words: str) -> Schema:
    spelt = {"true": True, "false": False}
    return {
        "description": description,
        "anyOf": [
            {"enum": [spelt.get(word, word) for word in words.split()]},
            {"type": "string", "pattern": r"\$\{"},
        ],
    }


def keys(description: str, needed: str, /, **known: Schema) -> Schema:
    """A key that is a word of Python's ends with an underscore here."""
    return {
        "description": description,
        "type": "object",
        "properties": {name.rstrip("_"): shape for name, shape in known.items()},
        "required": needed.split(),
        "additionalProperties": False,
    }


def names(description: str, each: Schema) -> Schema:
    return {"description": description, "type": "object", "additionalProperties": each}


def listed(description: str, each: Schema) -> Schema:
    return {"description": description, "type": "array", "items": each}


def either(*shapes: Schema) -> Schema:
    return {"description": shapes[0].get("description", ""), "anyOf": list(shapes)}


def several(each: Schema) -> Schema:
    return either(each, listed("Several", each))


def defined(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def steps(description: str) -> Schema:
    return listed(description, defined("step"))


def time(description: str) -> Schema:
    return value(description, "1ms", "1s")


def truth(description: str) -> Schema:
    return choice(description, "true false")
