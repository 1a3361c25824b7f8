board_sources = files(
  'core/aging.c',
  'core/board.c',
  'core/boot_copy.c',
  'core/boot_stub.c',
  'core/bundle.c',
  'core/bus.c',
  'core/config.c',
  'core/console.c',
  'core/document.c',
  'core/error.c',
  'core/events.c',
  'core/file.c',
  'core/file_kind.c',
  'core/i2c_bus.c',
  'core/i2c_tap.c',
  'core/lines.c',
  'core/log.c',
  'core/loopback.c',
  'core/machine.c',
  'core/memory.c',
  'core/output_file.c',
  'core/packet.c',
  'core/power.c',
  'core/profile_keys.c',
  'core/profile_read.c',
  'core/profile_write.c',
  'core/quantity.c',
  'core/rails.c',
  'core/signals.c',
  'core/snapshot.c',
  'core/text.c',
  'core/weak_cells.c',
  'cpu/access.c',
  'cpu/architecture.c',
  'cpu/cortex_m.c',
  'cpu/cortex_m_architecture.c',
  'cpu/health.c',
  'cpu/instruction_set.c',
  'cpu/or1k.c',
  'cpu/polling.c',
  'cpu/rtt.c',
  'cpu/semihosting.c',
  'cpu/system.c',
)
subdir('image')

runner_sources = files(
  'runner/message.c',
  'runner/result.c',
  'runner/stored_state.c',
  'runner/stored_wear.c',
  'runner/transport.c',
  'runner/attacker/bias.c',
  'runner/attacker/generator.c',
  'runner/attacker/key_search.c',
  'runner/attacker/sketch.c',
  'runner/expr/attack_functions.c',
  'runner/expr/evaluate.c',
  'runner/expr/functions.c',
  'runner/expr/message_functions.c',
  'runner/expr/parse.c',
  'runner/expr/scope.c',
  'runner/expr/types.c',
  'runner/expr/value.c',
  'runner/network/bridge.c',
  'runner/network/coap.c',
  'runner/network/exchange.c',
  'runner/network/network.c',
  'runner/network/signed.c',
  'runner/network/slipmux.c',
  'runner/network/verifier.c',
  'runner/scenario/exercise.c',
  'runner/scenario/overrides.c',
  'runner/scenario/plan.c',
  'runner/scenario/planning.c',
  'runner/scenario/scenario.c',
  'runner/scenario/spelling.c',
  'runner/session/advance.c',
  'runner/session/pattern.c',
  'runner/session/printout.c',
  'runner/session/scanner.c',
  'runner/session/session.c',
  'runner/session/verdict.c',
  'runner/session/transcript.c',
  'runner/steps/arguments.c',
  'runner/steps/call_step.c',
  'runner/steps/console_steps.c',
  'runner/steps/erase_step.c',
  'runner/steps/i2c_steps.c',
  'runner/steps/key_steps.c',
  'runner/steps/logic_steps.c',
  'runner/steps/memory_steps.c',
  'runner/steps/network_steps.c',
  'runner/steps/pin_steps.c',
  'runner/steps/power_steps.c',
  'runner/steps/sensor_step.c',
  'runner/steps/steps.c',
  'runner/steps/target_steps.c',
  'runner/steps/time_steps.c',
  'runner/target/asset.c',
  'runner/target/attack.c',
  'runner/target/boot.c',
  'runner/target/prepare.c',
  'runner/target/subject.c',
  'runner/target/target.c',
)

client_sources = files(
  'runner/audit/audit.c',
  'runner/audit/draft.c',
  'runner/audit/drafting.c',
  'runner/audit/findings.c',
  'runner/audit/first_scenario.c',
  'runner/audit/probe.c',
  'runner/audit/survey.c',
  'runner/audit/workbench.c',
  'runner/client/campaign.c',
  'runner/client/coldcell.c',
  'runner/client/debug_port.c',
  'runner/client/dispatch.c',
  'runner/client/folder.c',
  'runner/client/grading.c',
  'runner/client/link.c',
  'runner/client/options.c',
  'runner/client/point.c',
  'runner/client/requirement.c',
  'runner/client/state_folder.c',
  'runner/client/statistics.c',
  'runner/client/watching.c',
)
subdir('runner/scale')

report_sources = files(
  'report/audit_files.c',
  'report/audit_page.c',
  'report/audit_words.c',
  'report/csv.c',
  'report/describe.c',
  'report/html.c',
  'report/json.c',
  'report/json_values.c',
  'report/junit.c',
  'report/memguard_cost.c',
  'report/page.c',
  'report/plot.c',
  'report/progress.c',
  'report/report.c',
  'report/sram_analysis.c',
  'report/sram_fit.c',
  'report/sram_json.c',
  'report/sram_paper.c',
  'report/sram_plots.c',
  'report/terminal.c',
  'report/vcd.c',
)

worker_sources = files(
  'runner/worker/cells.c',
  'runner/worker/debug.c',
  'runner/worker/description.c',
  'runner/worker/interactive.c',
  'runner/worker/main.c',
  'runner/worker/onlooker.c',
  'runner/worker/pacing.c',
  'runner/worker/recording.c',
  'runner/worker/run.c',
  'runner/worker/trials.c',
)

subdir('cli')

gdb_sources = files(
  'gdb/commands.c',
  'gdb/monitor.c',
  'gdb/queries.c',
  'gdb/server.c',
)

subdir('runner/faults')
subdir('runner/inspect')

# What workers and clients share. It links neither an engine (GPL-2.0-only) nor GSL (GPL-3.0).
runner_needs = [capstone, coap, glib, jansson, libdw, libelf, libm, minizip, nettle, pcre2, yaml, zlib]
runner_library = static_library('runner', board_sources, machine_sources, runner_sources, pic: true,
  include_directories: root, link_whole: [memguard_library, sram_library], dependencies: runner_needs)
runner = declare_dependency(link_with: runner_library, include_directories: root,
  dependencies: runner_needs)

# All that the shared library holds. Our own programs link this, as they use more than coldcell.h.
coldcell_library = static_library('client', client_sources, pic: true,
  c_args: ['-DCOLDCELL_VERSION="@0@"'.format(meson.project_version())],
  include_directories: root, link_whole: runner_library, dependencies: [runner_needs, gsl])
libcoldcell = declare_dependency(link_with: coldcell_library,
  include_directories: [root, 'runner'], dependencies: [runner_needs, gsl])

report_needs = [libcoldcell, cairo, capstone, jansson, plplot, sram_analysis]
report = declare_dependency(
  link_with: static_library('report', report_sources, dependencies: report_needs),
  dependencies: report_needs)

subdir('lab')
subdir('cpu/qemu')
subdir('cpu/unicorn')
