runner_sources += files('../../image/variables.c', 'calls.c', 'checks.c', 'coverage.c', 'defects.c',
                        'inspector.c', 'naming.c', 'operation.c', 'overflows.c', 'secrets.c',
                        'trace.c', 'unwritten.c', 'unwritten_reads.c', 'writers.c')
client_sources += files('../audit/copies.c')
report_sources += files('../../report/lcov.c', '../../report/tracefile.c')
cli_sources += files('../../cli/secrets.c')
