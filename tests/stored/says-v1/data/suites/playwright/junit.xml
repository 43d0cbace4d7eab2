<testsuites name="proofbook">
<testsuite hostname="">
<testcase classname="till.spec.js" name="first" file="till.spec.js" line="5" time="0.002" status="passed"></testcase>
<testcase classname="till.spec.js" name="till (a+b) › --inner › -odd [x]* é|$" file="till.spec.js" line="8" time="0.016" status="failed"><failure message="Error: expect(received).toEqual(expected) // deep equality&#10;&#10;- Expected  - 1&#10;+ Received  + 1&#10;&#10;@@ -7,10 +7,10 @@&#10;    &quot;f&quot;: 6,&#10;    &quot;g&quot;: 7,&#10;    &quot;h&quot;: Object {&#10;      &quot;i&quot;: Object {&#10;        &quot;j&quot;: Object {&#10;-         &quot;fee&quot;: 3,&#10;+         &quot;fee&quot;: 4,&#10;        },&#10;      },&#10;    },&#10;  }">Error: expect(received).toEqual(expected) // deep equality

- Expected  - 1
+ Received  + 1

@@ -7,10 +7,10 @@
    &quot;f&quot;: 6,
    &quot;g&quot;: 7,
    &quot;h&quot;: Object {
      &quot;i&quot;: Object {
        &quot;j&quot;: Object {
-         &quot;fee&quot;: 3,
+         &quot;fee&quot;: 4,
        },
      },
    },
  }
    at equal (/project/till.spec.js:4:35)
    at /project/till.spec.js:12:7</failure>
</testcase>
<testcase classname="till.spec.js" name="till (a+b) › --inner › later" file="till.spec.js" line="14" time="0.002" status="passed"></testcase>
</testsuite>
</testsuites>
