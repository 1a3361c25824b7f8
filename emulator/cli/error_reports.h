/* A command that fails must not leave last run's reports to be taken for its own. */
#ifndef CLI_ERROR_REPORTS_H
#define CLI_ERROR_REPORTS_H

#include <glib.h>

typedef GArray ErrorReports;

/* The earlier reports that the command line names. `words` starts with the command, and ends with
 * NULL; it need not be valid. */
ErrorReports *error_reports_find(char **words);
/* Replaces each of them that the command has not replaced by one that holds the message. */
void error_reports_write(const ErrorReports *reports, const char *message);

#endif
