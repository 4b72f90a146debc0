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
      - walkthrough.ipynb
      - section: Ways in
        contents: [models.ipynb, jupyter.ipynb, scripts.ipynb, shell.ipynb, pytest.ipynb, mcp_server.ipynb]
      - section: Reference
        contents: [meaning.ipynb, explaining.ipynb, programs.ipynb, limits.ipynb, speed.ipynb, evidence.ipynb]
      - section: Source, in reading order
        contents: "[0-9]*.ipynb"

metadata-files: [nbdev.yml]
