/* Plays the raw rows of a log through an export, and prints the number of each row at which an alarm starts.
 * An argument replaces the alarm's threshold. */
#ifdef BOARD
#include "falls_board.h"
#else
#include "falls_centre.h"
#include "falls_hip.h"
#include "falls_wrist.h"
#endif

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    uint8_t message[256];
    int32_t row[4];
#ifdef BOARD
    static falls_board_state board;
    falls_board_init(&board);
    if (argc > 1) {
        falls_board_set_threshold(&board, 0, (int16_t)atoi(argv[1]));
    }
#else
    static falls_wrist_state wrist;
    static falls_hip_state hip;
    static falls_centre_state centre;
    falls_wrist_init(&wrist);
    falls_hip_init(&hip);
    falls_centre_init(&centre);
    if (argc > 1) {
        falls_centre_set_threshold(&centre, 0, (int16_t)atoi(argv[1]));
    }
#endif
    if (scanf("%*s") != 0) {
        return 1;
    }
    for (int number = 0; scanf(" %*[^,],%*[^,],%d,%d,%d,%d,%*s", row, row + 1, row + 2, row + 3) == 4;
         ++number) {
#ifdef BOARD
        falls_board_step(&board, row, message);
        const int alarm = falls_board_alarm(&board);
#else
        size_t length = falls_wrist_step(&wrist, row, message);
        falls_centre_receive(&centre, 0, message, length);
        length = falls_hip_step(&hip, row + 2, message);
        falls_centre_receive(&centre, 1, message, length);
        if (wrist.decided) {
            falls_centre_classify(&centre);
        }
        const int alarm = falls_centre_alarm(&centre);
#endif
        if (alarm != FALLS_NO_ALARM) {
            printf("%d\n", number);
        }
    }
    return 0;
}
