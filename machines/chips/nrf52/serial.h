/* The SPI and TWI masters and slaves that share a page, and so their registers. ENABLE picks one.
 */
#ifndef MACHINES_CHIPS_NRF52_SERIAL_H
#define MACHINES_CHIPS_NRF52_SERIAL_H

#include "machines/chips/nrf52/peripheral.h"

enum {
    STARTRX = 0x00,
    STARTTX = 0x08,
    SPI_START = 0x10,
    STOP = 0x14,
    SUSPEND = 0x1c,
    RESUME = 0x20,
    ACQUIRE = 0x24,
    RELEASE = 0x28,
    PREPARERX = 0x30,
    PREPARETX = 0x34,

    STOPPED = 0x104,
    SPIS_END = 0x104,
    RXDREADY = 0x108,
    SPI_ENDRX = 0x110,
    SPI_END = 0x118,
    TXDSENT = 0x11c,
    SPI_ENDTX = 0x120,
    BUS_ERROR = 0x124,
    ACQUIRED = 0x128,
    BYTE_BOUNDARY = 0x138,
    SUSPENDED = 0x148,
    RXSTARTED = 0x14c,
    SPI_STARTED = 0x14c,
    TXSTARTED = 0x150,
    LASTRX = 0x15c,
    LASTTX = 0x160,
    TWIS_WRITE = 0x164,
    TWIS_READ = 0x168,

    STALLSTAT = 0x400,
    SEMSTAT = 0x400,
    SPIS_STATUS = 0x440,
    ERRORSRC = 0x4c4,
    TWIS_ERRORSRC = 0x4d0,
    TWIS_MATCH = 0x4d4,
    PSEL_CLOCK = 0x508,
    PSEL_SDA = 0x50c,
    PSEL_MOSI = 0x50c,
    PSEL_MISO = 0x510,
    PSEL_CSN = 0x514,
    RXD = 0x518,
    TXD = 0x51c,
    FREQUENCY = 0x524,
    RXD_PTR = 0x534,
    TXD_PTR = 0x544,
    SPI_CONFIG = 0x554,
    SPIS_DEFAULT = 0x55c,
    RXDELAY = 0x560,
    CSNDUR = 0x564,
    CSNPOL = 0x568,
    PSELDCX = 0x56c,
    DCXCNT = 0x570,
    ADDRESS = 0x588,
    TWIS_CONFIG = 0x594,
    ORC = 0x5c0,
};
/* After either PTR. */
enum { MAXCNT = 4, AMOUNT = 8, LIST = 12 };

typedef struct {
    uint32_t pointer; /* RXD_PTR or TXD_PTR */
    uint32_t address, size, done;
} SerialBuffer;

/* What is on the wires. Between two of these, a TWI holds SCL low. */
typedef enum { NOTHING, STARTING, ADDRESSING, SENDING, RECEIVING, STOPPING } SerialActivity;

typedef struct {
    NrfCommon common;
    SerialActivity activity;
    VTime bit_time;
    uint8_t shifted;
    SerialBuffer sent, received;
    bool has_byte_to_send, holds_byte; /* in TXD and RXD */
    bool wants_stop, wants_suspend, is_suspended;

    bool is_started;  /* SPIM and TWIS */
    bool holds_other; /* SPI: a byte waits behind RXD, in `other` */
    uint8_t other;

    bool wants_start, wants_to_read, reads; /* TWI and TWIM */
    bool holds_bus, shifted_is_address, is_addressed;

    bool is_prepared[2]; /* TWIS: to receive, and to send */
} NrfSerial;

/* Takes PTR and MAXCNT, so that firmware can prepare the next buffer meanwhile. */
SerialBuffer serial_open_buffer(Device *dev, uint32_t pointer);
uint8_t serial_take_byte(Device *dev, SerialBuffer *buffer);
void serial_put_byte(Device *dev, SerialBuffer *buffer, uint8_t byte);
void nrf_serial_begin(Device *dev, SerialActivity activity, uint32_t bits);

/* For each: a task, the end of what it was doing, and the start of whatever comes next. */
void nrf_spi_task(Device *dev, uint32_t task);
void nrf_spi_end(Device *dev);
void nrf_spi_continue(Device *dev);
void nrf_spi_drive_select(Device *dev);
/* Between the register's order of bits and the bus's, in which the first is the highest. */
uint8_t nrf_spi_reorder(const Device *dev, uint8_t byte);
/* SPI_ON_FALLING_EDGES, or 0. */
uint32_t nrf_spi_edges(const Device *dev);

void nrf_twi_task(Device *dev, uint32_t task);
void nrf_twi_end(Device *dev, SerialActivity done);
void nrf_twi_continue(Device *dev);
void nrf_twi_release(Device *dev);

bool nrf_is_slave(const Device *dev);
/* After any change of ENABLE. */
void nrf_slave_enable(Device *dev);
void nrf_slave_task(Device *dev, uint32_t task);
int32_t nrf_as_slave(Device *dev, const BusPins *pins, uint32_t frame);

#endif
