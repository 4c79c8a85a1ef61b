/** On the sign-in page: a device that nobody is signed in on keeps no records, only unsent entries. */
import { isShell as nobodyIsSignedIn, setOwner } from "../sync/owner.js";
import { forgetDay } from "./kept.js";

if (nobodyIsSignedIn) {
  setOwner(null);
  forgetDay();
  try {
    localStorage.removeItem("deftdeck-sign-out");
  } catch {
    // With no storage, nothing was kept.
  }
}
