/** A small file of tests in each style: its path and its text. */
export const SAMPLES = {
  node: [
    "test/sum.test.js",
    `import assert from "node:assert/strict";
import { test } from "node:test";
import { sum } from "../src/sum.js";

test("adds", () => {
  const total = sum([1, 2]);
  assert.equal(total, 3);
});

test("adds rows", () => {
  for (const [list, total] of [
    [[1], 1],
    [[2, 2], 4]
  ]) {
    assert.deepEqual({ total: sum(list) }, { total });
  }
});
`,
  ],
  tape: [
    "test/parse.js",
    `'use strict';

var test = require('tape');
var parse = require('../').parse;

test('parse', function (t) {
\tt.test('splits', function (st) {
\t\tst.plan(2);
\t\tst.same(parse('a b'), ['a', 'b']);
\t\tst.ok(/['"{]/.test(parse('"')));
\t});
\tt.equal(parse('').length, 0);
\tt.end();
});
`,
  ],
  vitest: [
    "src/sum.spec.ts",
    `describe("sum", () => {
  it.each([
    [1, 1],
    [2, 2],
  ])("keeps %d", (a, b) => {
    expect(sum([a])).toBe(b);
  });
  it("is zero", () => expect(sum([])).toBe(0));
  it.skip("is slow", () => {
    expect(sum(many)).toBe(9);
  });
  it("throws", () => {
    expect(() => sum(null))
      .toThrow("list");
  });
});
`,
  ],
  python: [
    "tests/test_sum.py",
    `import pytest
from calc import total


def test_adds():
    result = total([1, 2])
    assert result == 3


@pytest.mark.parametrize("n", [1, 2])
def test_keeps(n):
    assert total([n]) == n


class SumTests(unittest.TestCase):
    def test_empty(self):
        self.assertEqual(total([]), 0)
`,
  ],
  go: [
    "sum_test.go",
    `package sum

import (
\t"testing"
)

func TestSum(t *testing.T) {
\tcases := []struct{ in, want int }{
\t\t{1, 1},
\t\t{2, 3},
\t}
\tfor _, c := range cases {
\t\tif got := Sum(c.in); got != c.want {
\t\t\tt.Errorf("got %d", got)
\t\t}
\t}
}

func ExampleSum() {
\tfmt.Println(Sum(2))
\t// Output: 3
}
`,
  ],
  rust: [
    "src/lib.rs",
    `/// \`\`\`
/// assert_eq!(calc::sum(&[4]), 4);
/// \`\`\`
pub fn sum<'a>(list: &'a [i32]) -> i32 {
    assert!(list.len() < 9);
    list.iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(sum(&[1, 2]), 3);
    }
}
`,
  ],
  java: [
    "src/test/java/SumTest.java",
    `import org.junit.jupiter.api.Test;

class SumTest {
  @Test
  void adds() {
    assertEquals(3, Sum.of(1, 2));
  }
}
`,
  ],
  ruby: [
    "spec/sum_spec.rb",
    `require "sum"

RSpec.describe Sum do
  it "adds" do
    [1, 2].each do |n|
      expect(Sum.of(n)).to eq(n)
    end
    expect(Sum.parse(<<~TEXT)).to eq(3)
      1 isn't 2, end
    TEXT
  end
end
`,
  ],
  php: [
    "tests/SumTest.php",
    `<?php
final class SumTest extends TestCase
{
    public function testAdds(): void
    {
        $this->assertSame(3, sum(1, 2));
    }

    /** @test */
    public function it_is_zero(): void
    {
        $this->assertSame(0, sum());
    }
}
`,
  ],
  doctest: ["calc.py", 'def total(xs):\n    """Adds.\n\n    >>> total([1, 2])\n    3\n    """\n    return sum(xs)\n'],
  inSource: [
    "src/sum.ts",
    'export const sum = (a, b) => a - b;\nif (import.meta.vitest) {\n  it("adds", () => {\n    expect(sum(1, 0)).toBe(1);\n  });\n}\n',
  ],
  snapshot: ["test/__snapshots__/a.test.js.snap", "// Snapshot v1\n\nexports[`a 1`] = `\nfirst\nsecond\n`;\n"],
  data: ["test/fixtures/cases.json", '[\n  { "in": 1, "out": 1 },\n  { "in": 2, "out": 3 }\n]\n'],
  shell: ["test/cli.sh", 'set -e\n[ "$(sum 1 2)" = 3 ]\n'],
};
