"Reads a view as the facts that it shows, so that a test depends on no layout."
from tracetools.views import fitting, text
from tracetools.views.document import Fact, Gap, Item, Line, Note, Row, Section
from tracetools.views.show import document


class Page:
    "What is shown of a document within `max_chars`."
    def __init__(self, shown, max_chars=4000):
        self.tree = fitting.fit(shown, text.render, max_chars)
        self.text = text.render(self.tree)
        assert len(self.text) <= max_chars

    def all(self, kind): return [node for node in self.tree.walk() if isinstance(node, kind)]

    def line(self, source):
        "The first line that has `source`."
        return next(line for line in self.all(Line) if source in line.source)

    def values(self, source):
        "The text of each variable on that line."
        return {fact.series.name: fact.text() for fact in self.line(source).children if isinstance(fact, Fact)}

    def picks(self, source, name):
        "The values that are shown of a variable there, each with its number of hits."
        fact = next(fact for fact in self.line(source).children if isinstance(fact, Fact) and fact.series.name == name)
        return [(p.value, p.length) for p in fact.series.shown(fact.rank, fact.width)]

    def notes(self, source): return [''.join(note.spans) for note in self.line(source).children if isinstance(note, Note)]
    def gaps(self, noun): return sum(gap.size for gap in self.all(Gap) if gap.noun == noun)

    @property
    def cells(self): return [row.cells for row in self.all(Row)]
    @property
    def functions(self): return [section.name for section in self.all(Section) if section.name]
    @property
    def items(self): return [''.join(item.spans).strip() for item in self.all(Item)]


def page(traces, view='statements', max_chars=4000, **options):
    "A view of `Traces`, or of a report that has them."
    summary = getattr(traces, 'traces', traces).summary
    return Page(document(summary, view, max_chars=max_chars, **options), max_chars)
