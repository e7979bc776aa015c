// Linked once after each optional object; see survey.h.

namespace ndops::selection {

void note_end_of_object();

[[maybe_unused]] static const bool kNoted = (note_end_of_object(), true);

}  // namespace ndops::selection
