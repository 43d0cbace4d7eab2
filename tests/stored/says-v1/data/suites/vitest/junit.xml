<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="3" failures="1" errors="0" time="0.025588555">
    <testsuite name="till.test.mjs" tests="3" failures="1" errors="0" skipped="0" time="0.025588555">
        <testcase classname="till.test.mjs" name="first" time="0.00192328">
        </testcase>
        <testcase classname="till.test.mjs" name="till (a+b) &gt; --inner &gt; -odd [x]* é|$" time="0.021236861">
            <failure message="expected { a: 1, b: 2, c: 3, d: 4, e: 5, …(3) } to deeply equal { a: 1, b: 2, c: 3, d: 4, e: 5, …(3) }" type="AssertionError">
AssertionError: expected { a: 1, b: 2, c: 3, d: 4, e: 5, …(3) } to deeply equal { a: 1, b: 2, c: 3, d: 4, e: 5, …(3) }

- Expected
+ Received

@@ -7,10 +7,10 @@
    &quot;f&quot;: 6,
    &quot;g&quot;: 7,
    &quot;h&quot;: {
      &quot;i&quot;: {
        &quot;j&quot;: {
-         &quot;fee&quot;: 3,
+         &quot;fee&quot;: 4,
        },
      },
    },
  }

 ❯ equal till.test.mjs:4:35
 ❯ till.test.mjs:12:7
            </failure>
        </testcase>
        <testcase classname="till.test.mjs" name="till (a+b) &gt; --inner &gt; later" time="0.00034182">
        </testcase>
    </testsuite>
</testsuites>
