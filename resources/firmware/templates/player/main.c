/* `player ROWS ANSWERS` gives an export its rows one by one, as firmware would, and writes two int32_t for each
 * sample: the answer, and a mask of the alarms. A row is an int32_t that is 1 after a break, and then the readings of every device. */
#include <stdio.h>

@network@
int main(int argc, char** argv) {
    static int32_t row[1 + @readings@];
    FILE* rows = argc == 3 ? fopen(argv[1], "rb") : NULL;
    FILE* answers = rows ? fopen(argv[2], "wb") : NULL;
    while (answers && fread(row, sizeof row, 1, rows) == 1) {
        int32_t answer[2] = {0, 0};
        if (play(row[0], row + 1, answer)) {
            fwrite(answer, sizeof answer, 1, answers);
        }
    }
    return !answers || fclose(answers) != 0;
}
