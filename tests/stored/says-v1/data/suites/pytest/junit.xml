<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="3" time="0.056"><testcase classname="test_till" name="test_first" time="0.000" /><testcase classname="test_till.TestTill.TestInner" name="test_fee[-odd (a+b)::c.d]" time="0.001"><failure message="AssertionError: assert {'a': None, 'b': None, 'c': None, 'd': None, 'e': None, 'f': None, 'g': None, 'h': None, 'set': {'x', 'z', '4', 'y'}} == {'a': None, 'b': None, 'c': None, 'd': None, 'e': None, 'f': None, 'g': None, 'h': None, 'set': {'x', 'z', '3', 'y'}}&#10;  &#10;  Common items:&#10;  {'a': None,&#10;   'b': None,&#10;   'c': None,&#10;   'd': None,&#10;   'e': None,&#10;   'f': None,&#10;   'g': None,&#10;   'h': None}&#10;  Differing items:&#10;  {'set': {'4', 'x', 'y', 'z'}} != {'set': {'3', 'x', 'y', 'z'}}&#10;  &#10;[+20 more lines; full report in element text]">self = &lt;test_till.TestTill.TestInner object at 0x7fc0fb941f50&gt;
name = '-odd (a+b)::c.d'

    @pytest.mark.parametrize('name', ['-odd (a+b)::c.d'])
    def test_fee(self, name):
        one, two = fee != 1, fee != 2
        assert one
        assert two
&gt;       assert wide(fee) == wide(3)
E       AssertionError: assert {'a': None, 'b': None, 'c': None, 'd': None, 'e': None, 'f': None, 'g': None, 'h': None, 'set': {'x', 'z', '4', 'y'}} == {'a': None, 'b': None, 'c': None, 'd': None, 'e': None, 'f': None, 'g': None, 'h': None, 'set': {'x', 'z', '3', 'y'}}
E         
E         Common items:
E         {'a': None,
E          'b': None,
E          'c': None,
E          'd': None,
E          'e': None,
E          'f': None,
E          'g': None,
E          'h': None}
E         Differing items:
E         {'set': {'4', 'x', 'y', 'z'}} != {'set': {'3', 'x', 'y', 'z'}}
E         
E         Full diff: (-: missing in left side, +: extra in left side)
E           {
E               'a': None,
E               'b': None,
E               'c': None,
E               'd': None,
E               'e': None,
E               'f': None,
E               'g': None,
E               'h': None,
E               'set': {
E         -         '3',
E         ?          ^
E         +         '4',
E         ?          ^
E                   'x',
E                   'y',
E                   'z',
E               },
E           }

test_till.py:17: AssertionError</failure></testcase><testcase classname="test_till.TestTill.TestInner" name="test_later" time="0.000" /></testsuite></testsuites>