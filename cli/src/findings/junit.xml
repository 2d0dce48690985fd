<?xml version="1.0" encoding="UTF-8"?>
{%- set errors = 1 if run.inconclusive_because else 0 %}
{%- set skipped = run.known|length + run.unconfirmed|length + run.stale_cases|length %}
{%- set tests = passed|length + run.findings|length + errors + skipped %}
{%- set time = run.seconds|round(3) %}
<testsuites name="adtfuzz" tests="{{ tests }}" failures="{{ run.findings|length }}" errors="{{ errors }}" time="{{ time }}">
  <testsuite name="{{ suite }}" tests="{{ tests }}" failures="{{ run.findings|length }}" errors="{{ errors }}" skipped="{{ skipped }}" time="{{ time }}">
  {%- for finding in run.findings %}
    <testcase classname="{{ suite }}" name="{{ finding.cause }}" time="{{ finding.seconds|round(3) }}">
      <failure type="{{ finding.kind }}" message="{{ finding.headline }}">{{ finding.report }}</failure>
    </testcase>
  {%- endfor %}
  {%- if errors %}
    <testcase classname="{{ suite }}" name="verdict"><error type="inconclusive" message="{{ run.inconclusive_because }}"/></testcase>
  {%- endif %}
  {%- for known in run.known %}
    <testcase classname="{{ suite }}" name="{{ known.case }}"><skipped message="known: {{ known.cause }}"/></testcase>
  {%- endfor %}
  {%- for failure in run.unconfirmed %}
    <testcase classname="{{ suite }}" name="unconfirmed {{ loop.index }}"><skipped message="{{ failure.message }}"/></testcase>
  {%- endfor %}
  {%- for reason in run.stale_cases %}
    <testcase classname="{{ suite }}" name="stale case {{ loop.index }}"><skipped message="{{ reason }}"/></testcase>
  {%- endfor %}
  {%- for name in passed %}
    <testcase classname="{{ suite }}" name="{{ name }}"/>
  {%- endfor %}
  </testsuite>
</testsuites>
