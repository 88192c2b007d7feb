"""The lists that gather entries from the whole book: its references and its index."""
