"""The names given to agents, in order: short, easy to say and hard to confuse."""

AGENT_NAMES: tuple[str, ...] = (
    "Atlas", "Juno", "Felix", "Hazel", "Oscar", "Winston", "Dexter", "Monty", "Greta", "Jasper",
    "Nadia", "Quincy", "Rufus", "Sylvia", "Toby", "Victor", "Zelda", "Boris", "Edgar", "Fiona",
    "Gordon", "Harvey", "Ingrid", "Kevin", "Lucy", "Maggie", "Murphy", "Duncan", "Pablo", "Simon",
)  # fmt: skip
