/* @banner@
 *
 * The classes of the model "@model@". */
#ifndef @guard@
#define @guard@

#define @MODEL@_CLASSES @classes@
#define @MODEL@_UNKNOWN (-1) /* No device is sound, or the sample is unlike the training data. */

@class_constants@
/* In UTF-8. The names take memory only in a program that calls this. */
static inline const char* @model@_class_name(int number) {
    switch (number) {
@class_cases@    case @MODEL@_UNKNOWN:
        return "unknown";
    default:
        return "";
    }
}

#endif
