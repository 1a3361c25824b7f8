/* The USB device and its packet memory (RM0008 section 23), and the board's pull-up on D+. */
#include <string.h>

#include "emulator/hw/board.h"
#include "emulator/util/text.h"
#include "machines/chips/stm32f1/usb.h"

enum { CNTR = 0x40, ISTR = 0x44, FNR = 0x48, DADDR = 0x4c, BTABLE = 0x50, PACKET_MEMORY = 0x400 };
enum { ENDPOINTS = 8, MEMORY_SIZE = 512 };
enum { CNTR_FRES = BIT(0), CNTR_PDWN = BIT(1), CNTR_FSUSP = BIT(3), CNTR_RESUME = BIT(4) };
enum { CNTR_LP_MODE = BIT(2), CNTR_WRITABLE = 0xff1f };
enum { ISTR_DIR = BIT(4), ISTR_ESOF = BIT(8), ISTR_SOF = BIT(9), ISTR_RESET = BIT(10) };
enum { ISTR_SUSP = BIT(11), ISTR_WKUP = BIT(12), ISTR_CTR = BIT(15) };
enum { FNR_LOCKED = BIT(13), FNR_RXDP = BIT(15), FNR_RXDM = BIT(14), DADDR_EF = BIT(7) };

/* The bits of EPnR for sending; those for receiving are RX_SHIFT higher. */
enum { EP_STAT = 0x30, EP_DTOG = BIT(6), EP_CTR = BIT(7), RX_SHIFT = 8 };
enum { STAT_DISABLED = 0, STAT_STALL = 0x10, STAT_NAK = 0x20, STAT_VALID = 0x30 };
enum { EP_ADDRESS = 15, EP_KIND = BIT(8), EP_TYPE = 0x600, EP_SETUP = BIT(11) };
enum { TYPE_BULK = 0, TYPE_CONTROL = 0x200, TYPE_ISOCHRONOUS = 0x400 };
enum { EP_FLAGS = 0x8080, EP_TOGGLES = 0x7070, EP_PLAIN = 0x070f };
enum { COUNT_BYTES = 0x3ff, COUNT_LARGE_BLOCKS = BIT(15) };

enum { USB_HZ = 48000000, USB_HZ_TOLERANCE = USB_HZ / 400 };
enum { PULL_UP_SWITCHED, PULL_UP_FIXED, PULL_UP_BY_PIN };

typedef struct {
    uint32_t endpoints[ENDPOINTS];
    uint32_t cntr, flags, daddr, btable, frame;
    uint32_t double_buffering; /* a bit for each register that has had its first transaction so */
    VTime seen_until;          /* the frames up to then are in `flags` */
    VTime idle_since;
    UsbBusState bus;
    uint8_t memory[MEMORY_SIZE]; /* last, as a reset spares it */
} Stm32Usb;

bool stm32_parse_pull_up(const char *text, uint64_t *choice, GError **error)
{
    static const char *const choices[] = {"switched", "fixed", "PB9", "PB14",
                                          "PC11",     "PC12",  "PD9", NULL};
    const int32_t index = text_choose(text, choices, "pull-up", error);

    *choice = (uint64_t)MAX(index, 0);
    return index >= 0;
}

/* Then the transceiver has the pins. Firmware stops the clock only in suspend. */
static bool is_powered(const Device *dev)
{
    const Stm32Usb *usb = device_state(dev);

    return !(usb->cntr & CNTR_PDWN) && (device_input(dev, IN_CLOCK) || usb->cntr & CNTR_FSUSP);
}

static bool is_running(const Device *dev)
{
    return is_powered(dev) && !(((const Stm32Usb *)device_state(dev))->cntr & CNTR_FRES);
}

static UsbPresence presence(const Device *dev, bool is_on)
{
    const uint32_t pull_up = (uint32_t)device_option(dev, dev->variant);
    const bool is_pulled_up =
        pull_up == PULL_UP_SWITCHED
            ? is_on
            : pull_up == PULL_UP_FIXED ||
                  device_input(dev, USB_IN_SWITCH + pull_up - PULL_UP_BY_PIN) == PIN_LOW;

    if (!is_pulled_up || dev->board->state.mode == POWER_OFF ||
        (!is_powered(dev) && device_input(dev, USB_IN_DP) == PIN_LOW)) {
        return USB_ABSENT;
    }
    return is_on ? USB_PRESENT : USB_UNRESPONSIVE;
}

/* The flags that frames, or the lack of them, can set at present. */
static uint32_t timed_flags(const Device *dev)
{
    const Stm32Usb *usb = device_state(dev);

    if (!is_running(dev) || usb->cntr & CNTR_FSUSP || usb->bus == USB_BUS_RESET) {
        return 0;
    }
    if (usb->bus == USB_BUS_RESUME || usb->cntr & CNTR_RESUME) {
        return ISTR_ESOF;
    }
    return usb->bus == USB_BUS_ACTIVE ? ISTR_SOF : ISTR_ESOF | ISTR_SUSP;
}

/* When the first of those flags is next set. */
static VTime next_flag(const Stm32Usb *usb, uint32_t flags)
{
    const VTime suspend = usb->idle_since + USB_SUSPEND_TIME;
    const VTime frame =
        flags & (ISTR_SOF | ISTR_ESOF) ? usb_next_frame(usb->seen_until) : VTIME_NEVER;

    return flags & ISTR_SUSP ? MIN(frame, suspend) : frame;
}

static void catch_up(Device *dev)
{
    Stm32Usb *usb = device_state(dev);
    const uint32_t timed = timed_flags(dev);
    const VTime now = device_now(dev);

    if (next_flag(usb, timed & ~(uint32_t)ISTR_SUSP) <= now) {
        usb->flags |= timed & ~(uint32_t)ISTR_SUSP;
        usb->frame = timed & ISTR_SOF ? usb_frame_number(now) : usb->frame;
    }
    if (!(timed & ISTR_SUSP)) {
        usb->idle_since = now;
    } else if (next_flag(usb, ISTR_SUSP) <= now) {
        usb->flags |= ISTR_SUSP;
        usb->idle_since = now - (now - usb->idle_since) % USB_SUSPEND_TIME;
    }
    usb->seen_until = now;
}

static bool has_two_buffers(uint32_t endpoint)
{
    return (endpoint & EP_TYPE) == TYPE_ISOCHRONOUS || (endpoint & (EP_TYPE | EP_KIND)) == EP_KIND;
}

/* Endpoints with two buffers come first, and then the lowest register. */
static uint32_t istr(const Stm32Usb *usb)
{
    uint32_t first = ENDPOINTS;

    for (uint32_t i = ENDPOINTS; i-- > 0;) {
        if (usb->endpoints[i] & EP_FLAGS &&
            (first == ENDPOINTS ||
             has_two_buffers(usb->endpoints[i]) >= has_two_buffers(usb->endpoints[first]))) {
            first = i;
        }
    }
    if (first == ENDPOINTS) {
        return usb->flags;
    }
    return usb->flags | ISTR_CTR | (usb->endpoints[first] & EP_CTR << RX_SHIFT ? ISTR_DIR : 0) |
           first;
}

static void drive_interrupts(Device *dev)
{
    const Stm32Usb *usb = device_state(dev);
    const uint32_t status = istr(usb);
    const uint32_t raised = status & usb->cntr & ~UINT32_C(0xff);

    device_output(dev, USB_OUT_HIGH_IRQ,
                  (raised & ISTR_CTR && has_two_buffers(usb->endpoints[status % ENDPOINTS])) ||
                      device_input(dev, USB_IN_CAN_TX_IRQ));
    device_output(dev, USB_OUT_LOW_IRQ, raised || device_input(dev, USB_IN_CAN_RX_IRQ));
}

static void update(Device *dev)
{
    const Stm32Usb *usb = device_state(dev);

    drive_interrupts(dev);
    device_schedule(dev, 0, next_flag(usb, timed_flags(dev) & usb->cntr & ~usb->flags));
    device_output(dev, USB_OUT_RESUME, is_running(dev) && usb->cntr & CNTR_RESUME);
    device_output(dev, USB_OUT_PRESENCE, presence(dev, is_powered(dev)));
}

/* FRES does this too. It spares the address, as ST's code for suspending relies on. */
static void reset_endpoints(Stm32Usb *usb)
{
    for (uint32_t i = 0; i < ENDPOINTS; i++) {
        usb->endpoints[i] &= EP_FLAGS;
    }
    usb->double_buffering = 0;
    usb->flags |= ISTR_RESET;
}

static void follow_bus(Device *dev, UsbBusState bus)
{
    Stm32Usb *usb = device_state(dev);

    usb->bus = bus;
    if (is_running(dev) && bus != USB_BUS_IDLE && usb->cntr & CNTR_FSUSP) {
        usb->flags |= ISTR_WKUP;
        usb->cntr &= ~(uint32_t)CNTR_LP_MODE;
        device_pulse(dev, USB_OUT_WAKE_UP);
    }
    if (is_running(dev) && bus == USB_BUS_RESET) {
        usb->daddr = 0;
        reset_endpoints(usb);
    }
}

static void usb_reset(Device *dev, Reset reset)
{
    Stm32Usb *usb = device_state(dev);

    memset(usb, 0, reset.domains & DOMAIN_RETAINED ? sizeof *usb : offsetof(Stm32Usb, memory));
    usb->cntr = CNTR_FRES | CNTR_PDWN;
    usb->bus = (UsbBusState)device_input(dev, USB_IN_BUS);
    update(dev);
}

static uint32_t half_word(const Stm32Usb *usb, uint32_t address)
{
    address &= MEMORY_SIZE - 2;
    return usb->memory[address] | (uint32_t)usb->memory[address + 1] << 8;
}

static void set_half_word(Stm32Usb *usb, uint32_t address, uint32_t value)
{
    address &= MEMORY_SIZE - 2;
    usb->memory[address] = (uint8_t)value;
    usb->memory[address + 1] = (uint8_t)(value >> 8);
}

static uint32_t read_fnr(Device *dev)
{
    static const uint32_t lines[] = {[USB_BUS_IDLE] = FNR_RXDP,
                                     [USB_BUS_ACTIVE] = FNR_RXDP | FNR_LOCKED,
                                     [USB_BUS_RESUME] = FNR_RXDM};
    const Stm32Usb *usb = device_state(dev);

    catch_up(dev);
    device_steady_until(dev, next_flag(usb, timed_flags(dev) & ISTR_SOF));
    return usb->frame | (is_powered(dev) ? lines[usb->bus] : 0);
}

static uint32_t usb_read(Device *dev, uint32_t offset)
{
    const Stm32Usb *usb = device_state(dev);

    device_steady_until(dev, VTIME_NEVER);
    if (offset >= PACKET_MEMORY) {
        return half_word(usb, (offset - PACKET_MEMORY) / 2);
    }
    switch (offset) {
    case CNTR:
        return usb->cntr;
    case ISTR:
        catch_up(dev);
        device_steady_until(dev, next_flag(usb, timed_flags(dev) & ~usb->flags));
        return istr(usb);
    case FNR:
        return read_fnr(dev);
    case DADDR:
        return usb->daddr;
    case BTABLE:
        return usb->btable;
    default:
        return offset / 4 < ENDPOINTS ? usb->endpoints[offset / 4]
                                      : device_read_unmodelled(dev, offset);
    }
}

static void write_endpoint(Device *dev, uint32_t index, uint32_t value)
{
    Stm32Usb *usb = device_state(dev);
    const uint32_t old = usb->endpoints[index];
    const uint32_t new = (old & value & EP_FLAGS) | ((old ^ value) & EP_TOGGLES) |
                         (value & EP_PLAIN) | (old & EP_SETUP);
    const uint32_t out = BIT(new &EP_ADDRESS);
    const uint32_t in = BIT(usb_endpoint_index(USB_IN | (new &EP_ADDRESS)));

    if (usb->cntr & CNTR_FRES) {
        return;
    }
    usb->endpoints[index] = new;
    usb->double_buffering &= new &EP_KIND ? UINT32_MAX : ~BIT(index);
    drive_interrupts(dev);
    usb_announce_armed(dev, USB_OUT_ARMED,
                       ((new &EP_STAT) != STAT_NAK ? in : 0) |
                           ((new >> RX_SHIFT &EP_STAT) != STAT_NAK ? out : 0));
}

static void write_cntr(Device *dev, uint32_t value)
{
    Stm32Usb *usb = device_state(dev);

    usb->cntr = value & CNTR_WRITABLE;
    if (value & CNTR_FRES && !(value & CNTR_PDWN)) {
        reset_endpoints(usb);
    }
}

/* Firmware that drops its address has started afresh, as an application does after its bootloader.
 */
static void write_daddr(Device *dev, uint32_t value)
{
    Stm32Usb *usb = device_state(dev);

    if (usb->daddr % DADDR_EF && value % DADDR_EF == 0) {
        device_output(dev, USB_OUT_PRESENCE, presence(dev, false));
    }
    usb->daddr = value & UINT8_MAX;
    usb_announce_armed(dev, USB_OUT_ARMED, UINT32_MAX);
}

static void usb_write(Device *dev, uint32_t offset, uint32_t value, uint32_t lanes)
{
    Stm32Usb *usb = device_state(dev);

    if (!(lanes & UINT16_MAX)) {
        return; /* everything is 16 bits wide */
    }
    if (offset >= PACKET_MEMORY) {
        set_half_word(usb, (offset - PACKET_MEMORY) / 2, value);
        return;
    }
    if (offset / 4 < ENDPOINTS) {
        write_endpoint(dev, offset / 4, value);
        return;
    }
    catch_up(dev);
    if (offset == CNTR) {
        write_cntr(dev, value);
    } else if (offset == ISTR) {
        usb->flags &= value;
    } else if (offset == DADDR) {
        write_daddr(dev, value);
    } else if (offset == BTABLE) {
        usb->btable = value & 0xfff8;
    } else if (offset != FNR) {
        device_write_unmodelled(dev, offset);
    }
    update(dev);
}

static bool is_addressed(Device *dev, const UsbPacket *packet)
{
    const Stm32Usb *usb = device_state(dev);
    const uint64_t hertz = device_input(dev, USB_IN_HERTZ);

    if (!is_running(dev) || !device_input(dev, IN_CLOCK)) {
        return false;
    }
    if (hertz < USB_HZ - USB_HZ_TOLERANCE || hertz > USB_HZ + USB_HZ_TOLERANCE) {
        device_misused(dev,
                       "its clock is %.1f MHz and must be 48, so it receives nothing; see the PLL, "
                       "USBPRE and --option crystal",
                       (double)hertz / 1e6);
        return false;
    }
    if (device_input(dev, USB_IN_CAN_AWAKE)) {
        device_misused(dev, "CAN is using the memory that the two share, so USB does not answer");
        return false;
    }
    return usb->daddr == (DADDR_EF | packet->address);
}

/* Moves the packet. `entry` is where the table has its buffer. False if it does not fit. */
static bool move_packet(Device *dev, uint32_t entry, UsbPacket *packet)
{
    Stm32Usb *usb = device_state(dev);
    const uint32_t buffer = half_word(usb, entry) & ~UINT32_C(1);
    const uint32_t count = half_word(usb, entry + 2);
    const uint32_t blocks = count >> 10 & 31;
    const uint32_t room = count & COUNT_LARGE_BLOCKS ? 32 * (blocks + 1) : 2 * blocks;

    if (packet->token == USB_TOKEN_IN) {
        packet->size = count & COUNT_BYTES;
    } else if (packet->size > room) {
        device_misused(dev,
                       "a packet of %u bytes comes for endpoint %u, whose COUNT_RX has room "
                       "for %u, so it is stalled",
                       packet->size, packet->endpoint, room);
        return false;
    } else {
        set_half_word(usb, entry + 2, merge_bits(count, packet->size, COUNT_BYTES));
    }
    if (packet->size && MAX(buffer + packet->size, entry + 4) > MEMORY_SIZE) {
        device_misused(dev,
                       "the buffer of endpoint %u, at 0x%x by the table at 0x%x, ends past the "
                       "512 bytes of packet memory",
                       packet->endpoint, buffer, usb->btable);
    }
    for (uint32_t i = 0; i < packet->size; i++) {
        uint8_t *cell = &usb->memory[(buffer + i) % MEMORY_SIZE];

        if (packet->token == USB_TOKEN_IN) {
            packet->bytes[i] = *cell;
        } else {
            *cell = packet->bytes[i];
        }
    }
    return true;
}

/* `shift` picks the direction's bits of the register. */
static UsbAnswer handshake(const Stm32Usb *usb, uint32_t index, uint32_t shift,
                           const UsbPacket *packet)
{
    const uint32_t endpoint = usb->endpoints[index];
    const uint32_t status = endpoint >> shift & EP_STAT;
    const bool is_control = (endpoint & EP_TYPE) == TYPE_CONTROL;

    if (packet->token == USB_TOKEN_SETUP) {
        /* The host sends it again, once the guest has dealt with what came before. */
        return is_control && !(endpoint & EP_CTR << RX_SHIFT) ? USB_ACK : USB_SILENCE;
    }
    if ((endpoint & EP_TYPE) == TYPE_ISOCHRONOUS) {
        return status == STAT_VALID ? USB_ACK : USB_SILENCE;
    }
    if (status != STAT_VALID) {
        return status == STAT_NAK ? USB_NAK : USB_STALL;
    }
    if (is_control && endpoint & EP_KIND && packet->token == USB_TOKEN_OUT && packet->size) {
        return USB_STALL; /* STATUS_OUT */
    }
    /* With two buffers, the other direction's DTOG says which one the software has. */
    return usb->double_buffering & BIT(index) && !((endpoint ^ endpoint >> RX_SHIFT) & EP_DTOG)
               ? USB_NAK
               : USB_ACK;
}

static void complete(Stm32Usb *usb, uint32_t index, uint32_t shift, UsbToken token)
{
    uint32_t *endpoint = &usb->endpoints[index];

    if (token != USB_TOKEN_IN && !(*endpoint & EP_CTR << RX_SHIFT)) {
        *endpoint = merge_bits(*endpoint, token == USB_TOKEN_SETUP ? EP_SETUP : 0, EP_SETUP);
    }
    *endpoint = (*endpoint ^ (uint32_t)EP_DTOG << shift) | (uint32_t)EP_CTR << shift;
    if (token == USB_TOKEN_SETUP) {
        *endpoint = merge_bits(*endpoint, (STAT_NAK | EP_DTOG) * 0x101, EP_TOGGLES);
    } else if (!has_two_buffers(*endpoint)) {
        *endpoint = merge_bits(*endpoint, (uint32_t)STAT_NAK << shift, (uint32_t)EP_STAT << shift);
    } else if ((*endpoint & EP_TYPE) == TYPE_BULK) {
        usb->double_buffering |= BIT(index);
    }
}

static uint32_t usb_transact(Device *dev, UsbPacket *packet)
{
    Stm32Usb *usb = device_state(dev);
    const uint32_t shift = packet->token == USB_TOKEN_IN ? 0 : RX_SHIFT;
    uint32_t index = 0;
    uint32_t endpoint = 0;
    UsbAnswer answer = USB_SILENCE;
    bool toggle = false;

    while (index < ENDPOINTS && ((usb->endpoints[index] & EP_ADDRESS) != packet->endpoint ||
                                 (usb->endpoints[index] >> shift & EP_STAT) == STAT_DISABLED)) {
        index++;
    }
    if (!is_addressed(dev, packet) || index == ENDPOINTS) {
        return USB_SILENCE;
    }
    answer = handshake(usb, index, shift, packet);
    if (answer != USB_ACK) {
        return answer;
    }
    endpoint = usb->endpoints[index];
    toggle = endpoint >> shift & EP_DTOG;
    if (packet->token == USB_TOKEN_IN) {
        packet->is_data1 = toggle;
    } else if (packet->endpoint && (endpoint & EP_TYPE) != TYPE_ISOCHRONOUS &&
               packet->is_data1 != toggle) {
        device_misused(dev,
                       "endpoint %u's DTOG_RX is out of step with the host, so a packet is lost",
                       packet->endpoint);
        return USB_ACK;
    }
    if (!move_packet(dev,
                     usb->btable + 8 * index +
                         ((has_two_buffers(endpoint) ? toggle : shift != 0) ? 4 : 0),
                     packet)) {
        return USB_STALL;
    }
    complete(usb, index, shift, packet->token);
    drive_interrupts(dev);
    return USB_ACK;
}

static void usb_timer(Device *dev, G_GNUC_UNUSED uint32_t timer)
{
    catch_up(dev);
    update(dev);
}

static void usb_input(Device *dev, uint32_t line, uint64_t value)
{
    Stm32Usb *usb = device_state(dev);

    if (line == IN_CLOCK) {
        /* No frame was seen while the clock stood. */
        usb->seen_until = usb->idle_since = device_now(dev);
        usb_announce_armed(dev, USB_OUT_ARMED, UINT32_MAX);
    }
    catch_up(dev);
    if (line == USB_IN_BUS) {
        follow_bus(dev, (UsbBusState)value);
    }
    update(dev);
}

const DeviceType stm32_usb = {
    .summary = "control, bulk, interrupt and isochronous endpoints, double buffers, suspend",
    .not_modelled = "bus errors, overruns of the packet memory, and what that holds at power-up",
    .registers = "EP0R EP1R EP2R EP3R EP4R EP5R EP6R EP7R @40 CNTR ISTR FNR DADDR BTABLE",
    .state_size = sizeof(Stm32Usb),
    .inputs = USB_INPUTS,
    .outputs = USB_OUTPUTS,
    .timers = 1,
    .domains = DOMAIN_CORE,
    .clears_itself = true,
    .reset = usb_reset,
    .read = usb_read,
    .write = usb_write,
    .timer = usb_timer,
    .input = usb_input,
    .usb_transact = usb_transact,
};
