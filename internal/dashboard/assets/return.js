// @ts-check
// Takes a browser that has logged in from a plain address, such as a bookmark, to the same page in its room.

const room = localStorage.getItem("room");
if (room && location.pathname.startsWith(room)) {
  localStorage.removeItem("room"); // that login has ended
} else if (room && location.pathname !== "/dashboard/login") {
  location.replace(room + location.pathname.replace(/^(\/at\/[^/]+)?\//, "") + location.search + location.hash);
}
