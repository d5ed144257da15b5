"""The rules of the AnyDice language, with answers worked out by hand.

A row is `program => faces`. The faces are equally likely, `3*5` is five faces of 3, `none` is no
outcome, and `;` parts the outputs. A program with no `output` is a list of expressions, parted by
`;`. A row that begins with `...` comes after the definitions at the head of its table.
"""

import pytest
from enumeration import chances, uniform

from diceodds import DiceError, TooLarge, anydice

LOW = 'set "position order" to "lowest first" '
DEPTH = 'set "maximum function depth" to '

TEXT = r"""
output\ "é{ \1+\\2 => 3
N:2SIDES:2outputNdSIDES => 2 3 3 4
A_B: 4 outputA_B outputdd2 => 4; 1 2
{1. .3}; 007 => 1 2 3; 7
function: set N to output if { result: N } output [set 4 to output if] => 4
function: a N { result: N } N: 5 output [aN] => 5
function: a d { result: 1 } output 2 => 2
"""
PRECEDENCE = """
-5^2; 2^2^3; 2*3^2; 2+3*4; (2+3)*4; 9-4-2; 24/4/2; 7/2*2 => 25; 64; 18; 14; 20; 3; 3; 6
1|1&0; 0&0|1; 3>2>1; 3=1+2; 2&3=3; !0+1; -!#77; --4 => 0; 1; 0; 1; 1; 2; 0; 4
#12d2; 2^2@{1,3}; 1@2d2+1; #2@{7,8} => 2 3 3 4; 8; 2 3 3 3; 7
1d2d2; 1@-2d2 => 1*2 2*3 3*2 4; -1 -1 -1 -2
"""
VALUES = """
{1,{2,{2}},{}}; {}; {3..1}; #{2d3}; d{2d2} => 1 2 2; none; none; 5; 2 3 4
{d{5,1,5}}={1,5}; {1..2:2}={1,2,1,2}; {7:0,8:-1}; {{1,1}..{1,2}}; #{9:{1,2}} => 1; 1; none; 2 3; 3
X: d2 output X - X => -1 0 0 1
P: 3d2 output #(P) output #(P+0) output #-P output #+P output #dP output #(1dP) => 3; 1; 3; 3; 3; 3
d0; d-2; d{1,1,4}; 0d9; {1,1}d2; -1d2 => 0; -2 -1; 1 1 4; 0; 2 3 3 4; -1 -2
#(2d(3d2)); 1@2d(2d2); #((d2)d2); (d{0,1})d2 => 2; 2 3*8 4*7; 1; 0 0 1 2
#{4,4}; #d9; #(0d9); #0; #-305 => 2; 1; 1; 1; 3
"""
OPERATORS = """
{1,2}*{3,4}; {}+1; d2*d2; d2+{1,2}; -{1,2}; +{1,2} => 21; 1; 1 2 2 4; 4 5; -3; 1 2
-7/2; 7/-2; -7/-2; 7/0; 6/d{0,4} => -3; -3; 3; 0; 0 1
0^0; 3^-1; 1^-4; -1^-3; -1^-2; -2^-1 => 1; 0; 1; -1; 1; 0
5&-2; 0|7; !9; !{1,-1}; !d{0,1,2}; {1,-1}|0 => 1; 1; 0; 1; 1 0 0; 0
1<2; 2<=2; 1>2; 1>=2; 1=2; 1!=2 => 1; 1; 0; 0; 0; 1
{1,3,4}>2; 2>{1,3,4}; {}!=3; {3,3}=3 => 2; 1; 0; 2
{1,9}<{2}; {1}<{1,0}; {1,2}={2,1}; {1}={1,0}; {}={} => 1; 1; 0; 0; 1
d4>{1,2}; 2d2=3 => 0 0 0 1; 0 1
2@{4,9,1}; {1,1,3}@{4,9,1}; {0,-1,4}@{4,9,1}; {}@{4} => 9; 9; 0; 0
1@352; 3@-352; 4@352 => 3; -2; 0
2@2d2; {1,2}@2d2; 3@2d2; 1@d2; 2@d2 => 1 1 1 2; 2 3 3 4; 0; 1 2; 0
"""
EMPTY_DIE = """
d{}; d{}-7; 7-d{}; d{}+d2; d{}|5; d{}+d{}; d{}|d{}; #d{} => none; -7; 7; 1 2; 1; none; none; 0
d{}*2; 2/d{}; d{}^0; 0&d{}; d{}=1; -d{}; !d{}; 1@d{} \
  => none; none; none; none; none; none; none; none
0d{}; 3d{}; #(3d{}) => none; none; 0
P: (d2)d{} output #P output 1@P output 2@P output #((d{})d4) => 1; none; 0; 1
if d{} + 1 { output 5 } => 5
"""
STATEMENTS = """
if 0 { output 1 } else if -2 { output 2 } else if 1 { output 3 } else { output 4 } => 2
if 0 {} else if 0 {} else { X: 4 } output X => 4
S: {3,1} loop X over S { S: {9} output X } output X => 3; 1; 1
X: 5 loop X over {} { output 1 } output X => 5
if 1 { function: f { result: 2 } } output [f] => 2
if 0 { output NO + [no] set "no" to 1 } output 1 => 1
"""
FUNCTIONS = """
function: u X { result: X } function: n X:n { result: X } function: s X:s { result: X }
function: e X:d { result: X } function: q X:? { result: X } function: A B { result: A - B }
... output [u {1,2}] output [n {1,2}] output [e {1,2}] output [s 34] = {34} => 1 2; 3; 3; 1
... output #[u 3d2] output #[q 3d2] output #[e 3d2] output #[n 3d2] output #[e 55] => 3; 3; 3; 1; 1
... output #[n 55] output #[n {55}] output [s 2d2] => 2; 1; 2 3 3 4
... output [n d{}] output [s d{}] output [5 (2)] output [u 5 -2] output #[u 3 d2] \
  => none; none; 3; 3; 3
... function: u Y:n { result: 9 } output [u 1] => 9
function: { result: 4 } function: f {} output [] output [f] => 4; none
function: f X X { result: X } output [f 1 2] => 1
function: f { result: [g] } function: g { result: 3 } output [f] => 3
function: absolute X { result: 8 } output [absolute 1] => 8
function: f { loop X over {1..9} { if X > 2 { result: X } } result: 0 } output [f] => 3
function: f X:d { result: 7 } output [f d{}] => 7
function: f X:s { result: #X * 10 + 1@X } output [f 2d2] output [f d2] => 21 22*3; 11 12
function: f X:n { result: dX } output [f d2] => 1 1 1 2
function: f X:n { if X > 1 { result: X } } output [f d3] output [f d1] => 2 3; none
function: g A:n B:n { if B <= A { result: A } } function: f A:n { result: [g A 1d2] } \
  output [f d2] output [g d2 1d2] => 1 2; 1 2 2
"""
ORDER = """
C: 0 function: n A:n B:n { C: C + 1 result: C * 100 + A * 10 + B }
function: s S:s { C: C + 1 result: C * 100 + 1@S * 10 + 2@S }
... output [n d2 1d2] output C => 111 221 312 422; 0
... output [s d{2,1}] => 110 220
... output [s 2d3] => 133 232*2 331*2 422 521*2 611
... LOW output [s 2d3] => 111 212*2 313*2 422 523*2 633
"""
SCOPE_AND_CACHE = """
function: leaf { result: X } function: mid { result: [leaf] } function: top { result: [mid] }
function: pick C { if C { X: 9 } result: X } function: count N:n { X: X + 1 result: X }
... X: 1 output [top] X: 2 output [top] X: d2 output [top] => 1; 2; 1 2
... X: 1 output [mid] output [top] X: 2 output [top] => 1; 1; 2
... function: f X:n { result: [top] } output [f d3] => 1 2 3
... X: 1 output [pick 1] output [pick 0] X: 2 output [pick 0] output X => 9; 1; 2; 2
... X: 1 output [top] function: leaf { result: 7 } output [top] => 1; 7
... X: 0 output [count d3] output [count d3] X: 5 output [count d2] => 1 2 3; 1 2 3; 6 7
... function: f N:n { X: X + N result: [top] } X: 0 output [f d3] => 1 3 6
... function: f N:n { if N = 2 { X: 8 } result: X } X: 0 output [f d3] X: 1 output [f d3] \
  => 0 8 8; 1 8 8
... X: 22 output #[top] X: {22} output #[top] X: 3d1 output #[top] X: d{3} output #[top] \
  => 2; 1; 3; 1
function: f { loop X over S {} result: X } S: {} X: 1 output [f] X: 2 output [f] => 1; 2
function: f A { result: #A } output [f 2d2] output [f 2d2+0] output [f 10] output [f {10}] \
  => 2; 1; 2; 1
function: f { result: [absolute -1] } output [f] function: absolute N { result: N } output [f] \
  => 1; -1
function: f { result: 1@47 } function: g { result: [f] } output [g] LOW output [g] => 4; 7
function: f { result: [maximum of [explode d2]] } output [f] set "explode depth" to 4 output [f] \
  => 6; 10
"""
DEPTHS = """
function: f { result: 1 + [f] } function: g { result: [f] } function: h { result: 2 * [h] }
... output [f] output [g] output [f] output [h] => 10; 9; 10; none
... output [g] output [f] DEPTH 3 output [f] output [g] => 9; 10; 3; 2
... DEPTH 200 output [f] => 200
function: a { result: [absolute -4] } function: b { result: [a] } DEPTH 2 output [a] \
  output [b] output [a] => 4; none; 4
DEPTH 1 output [explode d2] => 1*4 3*2 5 6
function: f N:n { if N = 2 { result: 2 + [f d2] } result: 1 } DEPTH 2 output [f d2] => 1 1 3 4
"""
BUILT_INS = """
[absolute d{-3,3,1}]; [{1,5} contains 5]; [4 contains 5]; [2d2 contains 1] => 3 3 1; 1; 0; 0 1*3
[count {2,2,3} in {2,3,3,4}]; [count 2 in 2d2] => 4; 0 1 1 2
[explode d{}]; [explode 2]; [explode d{0,1}] => none; 6; 0*4 1*2 2 3
set "explode depth" to 1 output [explode 2d2] => 2*4 3*8 6 7*2 8
[highest 5 of 2d2]; [lowest 0 of 2d2]; [highest d2 of 2d1]; [middle 1 of d{}] \
  => 2 3 3 4; 0; 1 2; none
[middle 1 of 2d2]; [highest 1 of d2 and d3]; [lowest 2 of d2 and 5 and 2d{4}] \
  => 1 2*3; 1 2*3 3*2; 5 6
[highest of 2d2 and 3]; [lowest of {1,2} and 9] => 3*3 4; 3
[maximum of 3d4]; #[maximum of 3d4]; [maximum of d{}] => 12; 2; 0
[reverse {1,3,2}]={2,3,1}; [reverse {}]; [sort {1,3,2}]={3,2,1} => 1; 0; 1
LOW output [sort {1,3,2}]={1,2,3} output 1@{5,2} output 1@2d2 output 1@58 => 1; 5; 1*3 2; 8
LOW set "position order" to "highest first" output 1@58 => 5
"""
KNOWN_DEFECTS = """
10^20; (10^20+1)/1; 3^50/3^49 => 100000000000000000000; 100000000000000000001; 3
d4<={1,2}; d2<={} => 1*3 0; 0
d{}+{1,2}; d{}|{1,2}; {1,2}|d{}; d{}-2d2; d{}|2d2 => 3; 1; 1; -2 -3 -3 -4; 1
function: f A:n B:n { B: B + 10 result: B } output [f d2 1d2] output [f d2 1] => 11 12; 11
"""


def rows(*tables):
    for table in tables:
        lines = table.strip().replace("LOW ", LOW).replace("DEPTH ", DEPTH).splitlines()
        head = " ".join(line for line in lines if " => " not in line)
        for line in lines:
            program, arrow, answer = line.partition(" => ")
            if arrow:
                if "output" not in program:
                    program = "output " + program.replace(";", " output")
                yield pytest.param(program.replace("...", head), answer, id=line[:70])


def faces(text):
    parts = (part.partition("*") for part in text.split() if part != "none")
    return uniform(int(face) for face, _, times in parts for _ in range(int(times or 1)))


@pytest.mark.parametrize(
    ("program", "answer"),
    [
        *rows(TEXT, PRECEDENCE, VALUES, OPERATORS, EMPTY_DIE, STATEMENTS, FUNCTIONS, ORDER),
        *rows(SCOPE_AND_CACHE, DEPTHS, BUILT_INS, KNOWN_DEFECTS),
    ],
)
def test_rule(program, answer):
    assert [chances(dist) for _, dist in anydice(program)] == list(map(faces, answer.split(";")))


@pytest.mark.parametrize(
    ("program", "names"),
    [
        ("X: 1", []),
        ('output 1 named "a" output 1 output 1 named "a"', ["a", "output 2", "a"]),
        ('loop N over {-1, 4} { output 1 named "n=[N]" }', ["n=-1", "n=4"]),
        (r'output 1 named "[x] [A B] [] [2] a\"', ["[x] [A B] [] [2] a\\"]),
        ('S: {1} A: d4 B: 2d4 C: d{1,3} output 1 named "[S] [A] [B] [C]"', ["{?} d4 2d4 d{?}"]),
        ('A: d{1,1,2} B: d{2..4} output 1 named "[A] [B]"', ["d{?} d{2..4}"]),
    ],
)
def test_names(program, names):
    assert [name for name, _ in anydice(program)] == names


BAD_SYNTAX = r"""
output 1 == 1; output 5 % 2; output 1.5; output D6; X2: 1; output {1,}; output (1; output [f 1
output {1; \ open; output 1 named "open; output "a"; 3d6; result: 1; if 1 output 1; output [f 1, 2]
function: f { output 1 }; function: f { function: g {} }; function: f { result: 1 X: 2 }
function: f { set "explode depth" to 1 }; function: f X:x {}; output legacy "3d6"
"""
BAD_WHEN_REACHED = """
output NO; output [no]; output 1 named "[NO]"; output 0 & NO; output 1 | NO; set "no" to 1
set "explode depth" to 0; set "maximum function depth" to 0; set "explode depth" to "deep"
set "position order" to "up"; set "position order" to 1; if d1 {}; if {1} {}; if d{} {}
if 1@d1 {}; if [highest 1 of 1] {}; loop X over 3 {}; loop X over d3 {}; output d2@{1}
output {1..d2}; output {1:d2}; output 0^-1; output d{0,1}^-1
output [highest 1 of d2 and d2 and d2 and d2]; output [f] function: f {}
function: f { Y: 1 } X: [f] output Y
"""


def split(table):
    return table.strip().replace("\n", "; ").split("; ")


@pytest.mark.parametrize("text", split(BAD_SYNTAX))
def test_syntax_is_checked_before_anything_runs(text):
    with pytest.raises(DiceError, match="Line 3"):
        anydice(f"output UNKNOWN \\ two\nlines \\\n{text}")


@pytest.mark.parametrize("text", split(BAD_WHEN_REACHED))
def test_other_errors_arise_only_when_reached(text):
    assert anydice(f"if 0 {{ {text} }}") == []
    with pytest.raises(DiceError, match="Line 2"):
        anydice(f"output 1\n{text}\noutput 2")


def test_an_error_in_a_body_names_the_line_of_the_body():
    with pytest.raises(DiceError, match="Line 2"):
        anydice("function: f {\nresult: NO\n}\noutput [f]")


def test_legacy_is_refused_by_name():
    with pytest.raises(DiceError) as error:
        anydice('output legacy "2d4"')
    assert "legacy" in str(error.value).splitlines()[0]


@pytest.mark.parametrize(
    "text", ["999999999d6", "d(10^12)", "{1..10^12}", "{1:10^12}", "9^(9^12)", "(10^12)d(d2)"]
)
def test_endless_work_is_refused(text):
    with pytest.raises(TooLarge):
        anydice(f"output {text}")
