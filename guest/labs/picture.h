#ifndef GUEST_LABS_PICTURE_H
#define GUEST_LABS_PICTURE_H

/* Writes a word into RAM, in letters that the lab's map shows: something to watch fade. */
void picture_draw(void);

#endif
