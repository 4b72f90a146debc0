project:
  type: website

format:
  html:
    theme:
      light: cosmo
      dark: darkly
    toc: true
    css: styles.css

website:
  navbar:
    search: true
  sidebar:
    style: floating
    contents:
      - index.ipynb
      - guide/walkthrough.ipynb
      - section: Ways in
        contents: [guide/models.ipynb, guide/jupyter.ipynb, guide/scripts.ipynb, guide/shell.ipynb, guide/pytest.ipynb, guide/mcp_server.ipynb]
      - section: Reference
        contents: [guide/finding.ipynb, guide/meaning.ipynb, guide/recordings.ipynb, guide/values.ipynb, guide/explaining.ipynb, guide/programs.ipynb, guide/limits.ipynb, guide/speed.ipynb, guide/evidence.ipynb]
      - section: Source, in reading order
        contents:
          - section: code
            contents: "code/[0-9]*.ipynb"
          - section: values
            contents: "values/[0-9]*.ipynb"
          - section: recording
            contents: "recording/[0-9]*.ipynb"
          - section: tracer
            contents: "tracer/[0-9]*.ipynb"
          - section: run
            contents: "run/[0-9]*.ipynb"
          - section: explain
            contents: "explain/[0-9]*.ipynb"
          - section: search
            contents: "search/[0-9]*.ipynb"
          - section: views
            contents: "views/[0-9]*.ipynb"
          - section: process
            contents: "process/[0-9]*.ipynb"
          - section: tools
            contents: "/[0-9]*.ipynb"
          - section: fronts
            contents: "fronts/[0-9]*.ipynb"

metadata-files: [nbdev.yml]
