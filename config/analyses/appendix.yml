run: ashcore.chapters.appendix:analyse
with:
  spec: config/ashdeck.json
