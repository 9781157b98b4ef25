/* `uno-simulator IMAGE SECONDS REAL_TIME [ROWS HERTZ]` runs a sketch's flash image on a simulated Uno, for
 * that many simulated seconds, and writes what its serial port sends to standard output.
 *
 * With ROWS, an MPU-6050 is on the I2C bus. It plays that file, which has six numbers on a line, in g and
 * degrees a second, from the sketch's first reading on. A part that is off, or has not had its time to start,
 * gives nonsense. The run ends with the file.
 *
 * The last line on standard error has the figures since the first reading, or since the start without a
 * sensor: seconds, the shares of them awake, with the accelerometer on and with the gyroscope on, and the
 * sensor's mean current in microamperes by its data sheet. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { hertz = 16000000, sensor_address = 0x68, part_count = 2 };
enum {
    gyro_config = 0x1B,
    accel_config = 0x1C,
    accel_out = 0x3B,
    gyro_out = 0x43,
    power = 0x6B,
    standby = 0x6C
};

static avr_t* chip;
static int real_time;
static double start_time;

static struct {
    FILE* file;
    double rows_a_second;
    long row; /* the number of the one in `values` */
    double values[6];
    int playing;
    int ended;
    uint8_t registers[128];
    uint8_t place;
    int selected;
    int has_place;
    avr_cycle_count_t started[part_count];
} sensor = {.row = -1, .registers = {[power] = 0x40}};

/* These count cycles. */
static struct {
    avr_cycle_count_t first;
    avr_cycle_count_t counted_to;
    double asleep;
    double running[part_count];
    double charge;
} totals;

/* Part 0 is the accelerometer. In its cycling mode the chip has no gyroscope. */
static int runs(int part) {
    const uint8_t forbidding = part == 0 ? 0x40 : 0x60;
    return !(sensor.registers[power] & forbidding) &&
           !(sensor.registers[standby] & (part == 0 ? 0x38 : 0x07));
}

static double microamperes(void) {
    static const double cycling[] = {10, 20, 70, 140};
    if (runs(1)) {
        return runs(0) ? 3800 : 3600;
    }
    return !runs(0) ? 5 : sensor.registers[power] & 0x20 ? cycling[sensor.registers[standby] >> 6] : 500;
}

static void count_sensor(void) {
    const double cycles = (double)(chip->cycle - totals.counted_to);
    for (int part = 0; part < part_count; ++part) {
        totals.running[part] += runs(part) ? cycles : 0;
    }
    totals.charge += cycles * microamperes();
    totals.counted_to = chip->cycle;
}

static void write_register(uint8_t value) {
    count_sensor();
    for (int part = 0; part < part_count; ++part) {
        sensor.started[part] = runs(part) ? sensor.started[part] : chip->cycle;
    }
    sensor.registers[sensor.place++ & 127] = value;
}

/* Puts the row that is nearest in time into a part's registers. */
static void take_reading(int part) {
    static const double counts_a_unit[part_count][4] = {{16384, 8192, 4096, 2048}, {131, 65.5, 32.8, 16.4}};
    static const double start_seconds[part_count] = {0.02, 0.03};
    if (!sensor.playing) {
        sensor.playing = 1;
        memset(&totals, 0, sizeof totals);
        totals.first = totals.counted_to = chip->cycle;
    }
    const long wanted = lround((double)(chip->cycle - totals.first) / hertz * sensor.rows_a_second);
    for (double* to = sensor.values; sensor.row < wanted && !sensor.ended; ++sensor.row) {
        sensor.ended =
            fscanf(sensor.file, "%lf %lf %lf %lf %lf %lf", to, to + 1, to + 2, to + 3, to + 4, to + 5) != 6;
    }
    const int ready =
        runs(part) && (double)(chip->cycle - sensor.started[part]) >= start_seconds[part] * hertz;
    const int range = sensor.registers[part == 0 ? accel_config : gyro_config] >> 3 & 3;
    uint8_t* out = sensor.registers + (part == 0 ? accel_out : gyro_out);
    for (int axis = 0; axis < 3; ++axis) {
        const double counts = ready ? sensor.values[3 * part + axis] * counts_a_unit[part][range] : 12345;
        const uint16_t word = (uint16_t)lround(fmax(fmin(counts, 32767), -32768));
        *out++ = (uint8_t)(word >> 8);
        *out++ = (uint8_t)word;
    }
}

static void on_bus(avr_irq_t* irq, uint32_t value, void* reply) {
    const avr_twi_msg_irq_t message = {.u.v = value};
    const avr_twi_msg_t sent = message.u.twi;
    (void)irq;
    if (sent.msg & (TWI_COND_START | TWI_COND_STOP)) {
        sensor.selected = (sent.msg & TWI_COND_START) && sent.addr >> 1 == sensor_address;
        sensor.has_place = 0;
    }
    if (!sensor.selected) {
        return;
    }
    if (sent.msg & TWI_COND_READ) {
        if (sensor.place == accel_out || sensor.place == gyro_out) {
            take_reading(sensor.place == gyro_out);
        }
        avr_raise_irq(reply,
                      avr_twi_irq_msg(TWI_COND_READ, sent.addr, sensor.registers[sensor.place++ & 127]));
        return;
    }
    if ((sent.msg & TWI_COND_WRITE) && sensor.has_place) {
        write_register(sent.data);
    } else if (sent.msg & TWI_COND_WRITE) {
        sensor.place = sent.data;
        sensor.has_place = 1;
    }
    avr_raise_irq(reply, avr_twi_irq_msg(TWI_COND_ACK, sent.addr, 1));
}

static void on_serial(avr_irq_t* irq, uint32_t value, void* unused) {
    (void)irq, (void)unused;
    putchar((int)value);
}

static double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* libsimavr adds the cycles itself, and one more. Its sleeps are far shorter than the host's. */
static void on_sleep(avr_t* sleeper, avr_cycle_count_t cycles) {
    const struct timespec pause = {0, 5000000};
    totals.asleep += (double)cycles + 1;
    while (real_time && (double)sleeper->cycle / hertz > wall_seconds() - start_time) {
        nanosleep(&pause, NULL);
    }
}

int main(int argc, char** argv) {
    FILE* image = argc == 4 || argc == 6 ? fopen(argv[1], "rb") : NULL;
    uint32_t no_flags = 0;
    int state = cpu_Running;
    sensor.file = argc == 6 ? fopen(argv[4], "r") : NULL;
    if (!image || (argc == 6 && !sensor.file)) {
        return 2;
    }
    const double last_cycle = strtod(argv[2], NULL) * hertz;
    real_time = strcmp(argv[3], "1") == 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    chip = avr_make_mcu_by_name("atmega328p");
    avr_init(chip);
    chip->frequency = hertz;
    chip->sleep = on_sleep;
    chip->codeend = (uint32_t)fread(chip->flash, 1, chip->flashend + 1, image);
    avr_ioctl(chip, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
    avr_irq_register_notify(avr_io_getirq(chip, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), on_serial,
                            NULL);
    if (sensor.file) {
        sensor.rows_a_second = strtod(argv[5], NULL);
        avr_irq_register_notify(avr_io_getirq(chip, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), on_bus,
                                avr_io_getirq(chip, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT));
    }
    start_time = wall_seconds();
    while (state != cpu_Done && state != cpu_Crashed && !sensor.ended && (double)chip->cycle < last_cycle) {
        state = avr_run(chip);
    }
    count_sensor();
    const double cycles = (double)(chip->cycle - totals.first);
    fprintf(stderr, "%f %f %f %f %f\n", cycles / hertz, 1 - totals.asleep / cycles,
            totals.running[0] / cycles, totals.running[1] / cycles, totals.charge / cycles);
    return state == cpu_Crashed;
}
