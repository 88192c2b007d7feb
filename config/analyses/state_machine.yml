run: ashcore.chapters.state_machine:analyse
with:
  spec: config/ashdeck.json
  replays: 200
