#ifndef GUEST_CORTEX_M_STARTUP_H
#define GUEST_CORTEX_M_STARTUP_H

_Noreturn void reset_handler(void);
/* Each is an endless loop unless the program defines it. All interrupts share one. */
void fault_handler(void);
void svc_handler(void); /* on the nRF52840, power.c has it */
void pendsv_handler(void);
void systick_handler(void);
void interrupt_handler(void);

#endif
