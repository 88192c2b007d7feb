"""Site generators that ashcore runs under, one folder for each."""
