run: ashcore.chapters.reachability:analyse
with:
  story: config/lighthouse.yml
  choice: speak
  edits: # each is added to the choice's condition
    misspelt: heard_widdow
    too late: signed_report
    demanding: kept_light and named_brother and heard_boy and nerve >= 70
  plays: 2000
  max_states: 10000 # for the search that is cut on purpose
