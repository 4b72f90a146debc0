project:
  output-dir: _docs

website:
  title: "tracetools"
  site-url: "/"
  description: "See what Python code really did: exact counts and values for each statement, for models and people"
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
