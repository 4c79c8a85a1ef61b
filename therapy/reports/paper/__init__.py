"""Paper for the table: decks, mats, rule sheets and blank data sheets."""
