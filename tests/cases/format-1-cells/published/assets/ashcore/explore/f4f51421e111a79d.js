document.currentScript.passages = ["\n<p>It is <span class=\"ash-value\" data-ash=\"7\">10</span>.</p>\n", "\n<p>It is <span class=\"ash-value\" data-ash=\"7\">20</span>.</p>\n"];
