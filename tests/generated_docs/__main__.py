from . import DOCS, PAGES, refreshed

for page in PAGES:
    (DOCS / page).write_text(refreshed(page), encoding="utf-8", newline="\n")
