"`pytest --tracetools`, run as its users run it."


def test_a_failed_subtest_has_its_counts(python):
    script = 'import unittest\ndef rate(n): return n\nclass T(unittest.TestCase):\n    def test_it(self):\n        with self.subTest(): assert rate(5) == 6'
    out = python('-m', 'pytest', '--tracetools', '-p', 'no:cacheprovider', 'main.py', script=script).stdout
    assert 'n: 5' in out and 'never ran' not in out


def test_pytest_flag(python, tmp_path):
    (tmp_path/'shop.py').write_text('def rate(n):\n    r = 0\n    if n > 50: r = 10\n    return r\ndef early(): return 1\ndef cost(n): return n - rate(n)\n')
    (tmp_path/'test_shop.py').write_text('import shop, unittest\ndef test_ok(): assert shop.cost(1) == 1\ndef test_cost():\n    open("runs", "a").write("x")\n'
                                         '    shop.early()\n    assert shop.cost(50) == 40\ndef test_error(): shop.cost(None)\n'
                                         'class T(unittest.TestCase):\n    def test_old(self): self.assertEqual(shop.rate(7), 3)\n')
    out = python('-m', 'pytest', '--tracetools', '-p', 'no:cacheprovider').stdout
    _, first, second, third = out.split('- tracetools -')
    assert '3 failed, 1 passed' in out and (tmp_path/'runs').read_text() == 'x'
    assert first.index('if n > 50:  false; n: 50') < first.index('rate  shop.py') < first.index('early  shop.py')
    assert second.index('rate  shop.py') < second.index('cost  shop.py') and 'n=None' in second and 'n: 7' in third
    (tmp_path/'test_shop.py').write_text('import sys\ndef test_light(): assert "tracetools.tracer.monitor" not in sys.modules')
    assert python('-m', 'pytest', '-p', 'no:cacheprovider').returncode == 0
