"""How each child works the screen: the options, their form, and what a game keeps of them."""
