run: ashcore.chapters.prototype:analyse
with:
  spec: config/ashdeck.json
