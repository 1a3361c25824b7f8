runner_sources += files('effects.c', 'fault_plan.c', 'fault_space.c',
                        'golden.c', 'injection.c', 'places.c', 'rules.c', 'survey.c')
client_sources += files('../client/fault_count.c')
report_sources += files('../../report/fault_json.c', '../../report/fault_listing.c',
                        '../../report/fault_tally.c')
