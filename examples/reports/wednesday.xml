<testsuite name="shop">
  <testcase classname="shop.Cart" name="adds" time="1.4"/>
  <testcase classname="shop.Cart" name="totals" time="2.7"><failure/></testcase>
  <testcase classname="shop.Checkout" name="pays" time="14.2"/>
  <testcase classname="shop.Checkout" name="refunds" time="9.2"/>
  <testcase classname="shop.Search" name="finds" time="6.2"/>
  <testcase classname="shop.Search" name="suggests" time="4.2"><flakyFailure/></testcase>
  <testcase classname="shop.Login" name="expires" time="12.2"/>
</testsuite>
