/* A command that fails must not leave last run's reports to be taken for its own. */
#ifndef CLI_ERROR_REPORTS_H
#define CLI_ERROR_REPORTS_H

/* Finds the earlier reports that the command line names. `words` starts with the command, and ends
 * with NULL; it need not be valid. */
void error_reports_find(char **words);
/* Replaces them by an error before the command starts, so that none outlives even SIGKILL. */
void error_reports_begin(void);
/* Puts the message in each of them that the command has not replaced. */
void error_reports_write(const char *message);

#endif
