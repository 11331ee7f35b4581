"""The baseline for the page benchmark: one control and one Altair chart, the size of the Train page's."""

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

rate = st.number_input("Rate", value=0.01, format="%g")
curve, step = np.divmod(np.arange(600), 100)
costs = pd.DataFrame({"curve": curve, "step": step, "cost": np.exp(-rate * (curve + 1) * step)})
st.altair_chart(alt.Chart(costs).mark_line().encode(x="step", y="cost", color="curve:N"))
