/* SPDX-License-Identifier: 0BSD
 * What differs between chips: where constant tables live, and how they are read. */
#ifndef TACET_PORT_H
#define TACET_PORT_H

#include <stddef.h>
#include <stdint.h>

/* TACET_INLINE is for the few small functions whose call would cost more than their work, even when size is
 * optimised, and TACET_APART for loops that need every register. */
#if defined(__GNUC__)
#define TACET_INLINE inline __attribute__((always_inline))
#define TACET_APART __attribute__((noinline, unused))
#else
#define TACET_INLINE inline
#define TACET_APART inline
#endif

/* TACET_FOLDED is for functions that branch on a model's descriptors. Only when they are inlined does avr-gcc
 * drop the stages that a model lacks, which are a third of a small device's flash. */
#if defined(__AVR__)
#define TACET_FOLDED TACET_INLINE
#else
#define TACET_FOLDED inline
#endif

/* Constant tables are declared TACET_FLASH and read only through tacet_flash_*(). */
#if defined(__AVR__)

#include <avr/pgmspace.h>
#if FLASHEND > 0x7FFF
/* A pointer reaches only the first 64 KB of flash, so the linker puts this section ahead of the program's
 * other constants. */
#define TACET_FLASH __attribute__((section(".progmem.gcc_tacet")))

/* avr-gcc refuses an array of 32 KB, so the assembler writes the tables, each in a group that is linked once.
 * The build stops if they pass 60 KB, which leaves 4 KB for the vectors and the libraries' tables. The
 * assembler checks those of one file. For those of all files, each table adds a fifteenth of its size to a
 * section that is never flashed, and jumps to its start: the linker refuses a jump of more than 4 KB. */
#define TACET_TABLE(type, name, tag, ...)                                                                    \
    extern const type name[] __asm__(#name "_" #tag);                                                        \
    TACET_AVR_TABLE(#name "_" #tag, TACET_AVR_##type " " #__VA_ARGS__)
#define TACET_AVR_uint8_t ".byte"
#define TACET_AVR_int8_t ".byte"
#define TACET_AVR_uint16_t ".word"
#define TACET_AVR_int16_t ".word"
#define TACET_AVR_uint32_t ".long"
#define TACET_AVR_int32_t ".long"
/* clang-format off */
#define TACET_AVR_TABLE(symbol, data)                                                                        \
    __asm__(".ifndef tacet_table_bytes\n.set tacet_table_bytes, 0\n"                                         \
            ".weak tacet_model_tables_pass_60_KB\n.endif\n"                                                  \
            ".ifndef " symbol "\n"                                                                           \
            ".pushsection .progmem.gcc_tacet." symbol ",\"aG\",@progbits," symbol ",comdat\n"                \
            ".weak " symbol "\n" symbol ": " data "\n"                                                       \
            ".set tacet_bytes, . - " symbol "\n.popsection\n"                                                \
            ".set tacet_table_bytes, tacet_table_bytes + tacet_bytes\n"                                      \
            ".if tacet_table_bytes > 61440\n"                                                                \
            ".error \"Tacet: the model tables pass 60 KB, and an AVR reads them only in its first 64 KB of " \
            "flash. Train with fewer bits or units, or use a 32-bit chip.\"\n.endif\n"                       \
            ".if tacet_bytes >= 30\n"                                                                        \
            ".pushsection .tacet_reach,\"G\",@progbits," symbol ",comdat\n"                                  \
            ".fill tacet_bytes / 30 - 1, 2\nrjmp tacet_model_tables_pass_60_KB\n.popsection\n"               \
            ".endif\n.endif");
/* clang-format on */
#else
#define TACET_FLASH PROGMEM
#endif
static TACET_INLINE uint8_t tacet_flash_u8(const uint8_t* at) {
    return pgm_read_byte(at);
}
static TACET_INLINE uint16_t tacet_flash_u16(const uint16_t* at) {
    return pgm_read_word(at);
}
static TACET_INLINE uint32_t tacet_flash_u32(const uint32_t* at) {
    return pgm_read_dword(at);
}

#elif defined(__XTENSA__) && !defined(ESP32) && !defined(ESP_PLATFORM)

/* ESP8266 flash answers aligned 32-bit reads only; volatile stops the compiler from narrowing them. */
#define TACET_FLASH __attribute__((section(".irom.text.tacet"), aligned(4)))
#define TACET_FLASH_OF(name) __attribute__((section(".irom.text.tacet." #name), aligned(4)))
typedef uint32_t __attribute__((may_alias)) tacet_flash_word;
static TACET_INLINE uint32_t tacet_flash_from(const void* at) {
    const uint8_t skip = (uint8_t)((uintptr_t)at & 3U);
    return *(const volatile tacet_flash_word*)((uintptr_t)at - skip) >> (8U * skip);
}
static TACET_INLINE uint8_t tacet_flash_u8(const uint8_t* at) {
    return (uint8_t)tacet_flash_from(at);
}
static TACET_INLINE uint16_t tacet_flash_u16(const uint16_t* at) {
    return (uint16_t)tacet_flash_from(at);
}
static TACET_INLINE uint32_t tacet_flash_u32(const uint32_t* at) {
    return tacet_flash_from(at);
}

#else

#define TACET_FLASH
static TACET_INLINE uint8_t tacet_flash_u8(const uint8_t* at) {
    return *at;
}
static TACET_INLINE uint16_t tacet_flash_u16(const uint16_t* at) {
    return *at;
}
static TACET_INLINE uint32_t tacet_flash_u32(const uint32_t* at) {
    return *at;
}

#endif

#ifndef TACET_FLASH_OF
#define TACET_FLASH_OF(name) TACET_FLASH
#endif

/* Defines a model's table in flash. However many files include it, the linker keeps one copy, and drops it if
 * it is unused (with -fdata-sections and --gc-sections). `tag` is a digest of the values, which keeps apart
 * the tables of two models of one name. */
#if !defined(TACET_TABLE) && defined(__GNUC__) && defined(__ELF__)
#define TACET_TABLE(type, name, tag, ...)                                                                    \
    extern const type name[] __asm__(#name "_" #tag) __attribute__((weak));                                  \
    const type name[] TACET_FLASH_OF(name) = {__VA_ARGS__};
#elif !defined(TACET_TABLE)
#define TACET_TABLE(type, name, tag, ...) static const type name[] TACET_FLASH = {__VA_ARGS__};
#endif

/* Reads a byte and moves past it. */
static TACET_INLINE uint8_t tacet_flash_next(const uint8_t** at) {
#if defined(__AVR_HAVE_LPMX__)
    uint8_t byte;
    __asm__("lpm %0, Z+" : "=r"(byte), "+z"(*at));
    return byte;
#else
    return tacet_flash_u8((*at)++);
#endif
}

static TACET_INLINE int8_t tacet_flash_i8(const uint8_t* at) {
    return (int8_t)tacet_flash_u8(at);
}
static TACET_INLINE int16_t tacet_flash_i16(const int16_t* at) {
    return (int16_t)tacet_flash_u16((const uint16_t*)at);
}
static TACET_INLINE int32_t tacet_flash_i32(const int32_t* at) {
    return (int32_t)tacet_flash_u32((const uint32_t*)at);
}

#endif
