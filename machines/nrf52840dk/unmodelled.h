/* Peripherals that are only names, so that the log can say what a guest touched. */
#ifndef MACHINES_NRF52840DK_UNMODELLED_H
#define MACHINES_NRF52840DK_UNMODELLED_H

#include "machines/m3/unmodelled.h"

extern const DeviceType unmodelled_nrf_cc310, unmodelled_nrf_ccm, unmodelled_nrf_comp,
    unmodelled_nrf_cryptocell, unmodelled_nrf_i2s, unmodelled_nrf_nfct, unmodelled_nrf_pdm,
    unmodelled_nrf_qdec, unmodelled_nrf_radio, unmodelled_nrf_usbd;

#endif
