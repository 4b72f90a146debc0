project:
  output-dir: _docs

website:
  title: "tracetools"
