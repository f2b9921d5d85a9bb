// Under sudo, new files must belong to the owner of the folder that they are in, who is the
// service's user. These calls affect only the calling thread, and do nothing unless it runs as
// root.
#pragma once

// From now on, accesses files as the owner of this folder, or of its nearest parent that exists.
void owner_adopt(const char *folder);
void owner_restore(void);
