"""What analyses wrote, in the language of the page that shows it."""
