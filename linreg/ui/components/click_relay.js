// Each pair has the selector of a clicked element, and that of a button to click as well.
const RELAYS = [
  // On a narrow screen the navigation is a sidebar over the page, which Streamlit leaves open after a choice.
  ["[data-testid=stSidebarNavLink]", "[data-collapsed=false] [data-testid=stSidebarCollapseButton] button"],
  // The server cannot tell the × of a file from its replacement: both first empty the uploader.
  ["[class*=st-key-table-file] [data-testid=stFileChipDeleteBtn]", ".st-key-remove-table button"],
];

/** @param {MouseEvent} event */
function relayClick({ target }) {
  for (const [sourceSelector, buttonSelector] of RELAYS) {
    if (!(target instanceof Element && target.closest(sourceSelector))) continue;
    const button = document.querySelector(buttonSelector);
    if (button instanceof HTMLElement) button.click();
  }
}

// The listener outlives the component, which is unmounted on each change of page. It is added only once.
export default function () {
  document.addEventListener("click", relayClick, { capture: true });
}
