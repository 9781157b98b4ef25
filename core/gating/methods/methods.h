// The table of gating methods. A method says what its network looks like, and which candidates are trained.
#pragma once

#include "gating/settings.h"

#include <span>

namespace tacet::gating {

struct Shape;
struct Candidate;
class ModelSelection;

struct MethodInfo {
    Method method;
    const char* name;       // This is the value of --method.
    const char* title;      // This names it in legends and headings.
    const char* paper_name; // The paper calls it this, or it is empty.
    bool priced;            // Its gates are learnt under lambda, or under a saving.
    bool remembers;         // Its devices and centre keep state from sample to sample.

    // Completes a shape that has its features, classes and centre, and whose devices always speak.
    void (*shape)(Shape&, const GatingSettings&);

    // Takes the method's candidates through the first stage of training, and returns the one to finish.
    Candidate (*select)(const ModelSelection&);
};

std::span<const MethodInfo> methods();
const MethodInfo& info_of(Method method);

void shape_change(Shape& shape, const GatingSettings& settings);
void shape_timer(Shape& shape, const GatingSettings& settings);
void shape_open(Shape& shape, const GatingSettings& settings);
void shape_hard(Shape& shape, const GatingSettings& settings);
void shape_paper(Shape& shape, const GatingSettings& settings);
void shape_greedyent(Shape& shape, const GatingSettings& settings);

Candidate select_only(const ModelSelection& selection);
Candidate select_change(const ModelSelection& selection);
Candidate select_hard(const ModelSelection& selection);
Candidate select_limbase(const ModelSelection& selection);

} // namespace tacet::gating
