//! Values come back as the site gave them.
