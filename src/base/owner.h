// Under sudo, files must belong to the user whose folder they are in: the service's. These calls
// affect only the calling thread, and do nothing unless it is root's.
#pragma once

// From now on, uses files as the owner of this folder, or of its nearest parent that exists.
void owner_adopt(const char *folder);
void owner_restore(void);
