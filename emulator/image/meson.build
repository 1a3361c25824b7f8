board_sources += files(
  'dump.c',
  'dump_folder.c',
  'dump_npy.c',
  'dump_row.c',
  'dump_style.c',
  'dump_text.c',
  'elf.c',
  'firmware.c',
  'fit.c',
  'image.c',
  'records.c',
  'symbols.c',
)
