/* The engine for the textbook cut-through router: several virtual channels, and flits of one phit.
 */
#define VARIANT fw_plain_train_variant
#define CERTAIN_FEATURES (WHOLE_PACKETS | TRAINS | SEVERAL_VCS)
#define ALLOWED_FEATURES CERTAIN_FEATURES

#include "model/fabric/flit/variants/stages.h"
