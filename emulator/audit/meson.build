client_sources += files(
  'audit.c',
  'copies.c',
  'draft.c',
  'drafting.c',
  'findings.c',
  'first_scenario.c',
  'probe.c',
  'survey.c',
  'workbench.c',
)
