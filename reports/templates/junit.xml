<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="mcpeval: {{ report.target.name }}"
{%- for (name, count) in self::counts(suites) %} {{ name }}="{{ count }}"{% endfor %}>
{%- for suite in suites %}
  <testsuite name="{{ suite.name }}"
  {%- for (name, count) in suite.counts() %} {{ name }}="{{ count }}"{% endfor %}>
  {%- for test in suite.tests %}
    <testcase name="{{ test.name }}" classname="{{ test.class }}"
    {%- if let Some(outcome) = test.outcome %}>
      <{{ outcome.element }} message="{{ outcome.message }}">{{ outcome.details }}</{{ outcome.element }}>
    </testcase>
    {%- else %}/>{% endif %}
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>
