client_sources += files(
  'audit.c',
  'audit_board.c',
  'boot_samples.c',
  'copies.c',
  'describe.c',
  'draft.c',
  'drafting.c',
  'findings.c',
  'first_scenario.c',
  'library.c',
  'probe.c',
)

report_sources += files('report_files.c', 'report_page.c')
